"""When two spellings mean the same company, or the same bill."""

import re

from handrail.documents import words_in
from schemas.payables import Bill

LEGAL_FORM = re.compile(
    r"(?<=[\s,])(?:"
    r"(?i:gmbh(?: & co\.?(?: kg(?:aa)?)?)?|(?:pvt|pty|pte|co)\.?,? ?ltd|(?:private )?limited|ltd"
    r"|inc|incorporated|corp|corporation|llc|llp|plc|sdn\.? ?bhd|bhd|s/b|sarl|s\.?r\.?l|s\.p\.a"
    r"|sp\. ?z ?o\. ?o|s\.r\.o|ug \(haftungsbeschränkt\)|ohg|gbr|eurl|sasu|bvba|lda|ltda|oy"
    r"|aktiengesellschaft|spółka akcyjna)"
    r"|AG|KG|SE|AB|A/S|ApS|SpA|S\.?A\.?S|S\.A\.R\.L|S\.?A|S\.?L|B\.?V|N\.?V|e\. ?[KV]|a\.G|& Co"
    r")(?![\w-])\.?"
)


def name_key(name: str) -> str:
    """A company's name without its legal form, case, accents and punctuation."""
    return code_key(LEGAL_FORM.sub("", name))


def code_key(code: str) -> str:
    return "".join(words_in(code))


def bill_key(bill: Bill) -> str:
    """A supplier uses a number once. A bill that has none is known by its date and total."""
    number = code_key(bill.number or "") or f"{bill.issue_date}/{bill.total.normalize():f}"
    return f"{name_key(bill.supplier)}/{number}"
