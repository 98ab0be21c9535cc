"""The bills that a line may pay. A sum alone proves nothing: it takes a number or a payee too."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import combinations

from handrail import step
from schemas.statements import Candidates, Line, OpenBill
from steps.ledger.erp import PAYING_ERP, PayingErp
from steps.ledger.names import name_key
from steps.statements.evidence import Evidence
from steps.statements.shares import bills_named, total_of

# Among more bills than these, some would add up to almost any amount by chance.
_MOST_COMBINED = 10
_MOST_SHOWN = 40
_A_YEAR = timedelta(days=365)


@step(retries=2)
def find_candidates(
    line: Line, warning: str | None, named: str | None, erp: PayingErp = PAYING_ERP
) -> Candidates:
    everything, evidence = erp.open_bills(), Evidence(line.text)
    found = _by_evidence(line, evidence, everything, erp)
    if found.doubt and not warning:
        warning = _paid_before(line, evidence, everything, erp)
    if warning:
        found.doubt, found.payees = warning, {}
    if named:
        found.bills = bills_named(named, everything)[0]

    others = [*found.open_bills, *(bill for bill in everything if bill.owed == line.amount)]
    shown = {bill.id: bill for bill in (*found.bills, *others[:_MOST_SHOWN])}
    found.open_bills = list(shown.values())
    return found


def _by_evidence(
    line: Line, evidence: Evidence, everything: list[OpenBill], erp: PayingErp
) -> Candidates:
    suppliers = by_supplier(everything)
    accounts = {name: _accounts(name, erp) if line.iban else [] for name in suppliers}
    cited = {name: list(filter(evidence.cites, theirs)) for name, theirs in suppliers.items()}
    named = [name for name in suppliers if evidence.names(name) or line.iban in accounts[name]]
    hinted = list(filter(evidence.hints_at, suppliers))

    # Two suppliers can use one number, and one's name can be part of another's.
    payees = [name for name in named or hinted if cited[name]]
    payees = payees or [name for name in suppliers if cited[name] or name in named]
    payees = [name for name in payees if not any(_is_part_of(name, other) for other in payees)]

    def match(name: str) -> Candidates:
        return _match(line, evidence, cited[name], suppliers[name], accounts[name])

    if len(payees) == 1:
        found = match(payees[0])
    elif payees:
        found = Candidates(line=line, doubt=f"It points to {' and to '.join(payees)}.")
    else:
        trials = {name: match(name) for name in hinted if evidence.shortens(name)}
        found = Candidates(
            line=line,
            doubt="It gives neither an open bill's number nor its supplier's whole name.",
            payees={name: trial.bills for name, trial in trials.items() if not trial.doubt},
        )
    found.open_bills = [b for name in dict.fromkeys(payees + hinted) for b in suppliers[name]]
    return found


def by_supplier(bills: Iterable[OpenBill]) -> dict[str, list[OpenBill]]:
    """Under the first spelling of each supplier's name."""
    grouped: defaultdict[str, list[OpenBill]] = defaultdict(list)
    for bill in bills:
        grouped[name_key(bill.supplier)].append(bill)
    return {theirs[0].supplier: theirs for theirs in grouped.values()}


def _match(
    line: Line,
    evidence: Evidence,
    cited: list[OpenBill],
    theirs: list[OpenBill],
    accounts: list[str],
) -> Candidates:
    """The bills of this one supplier that the line pays, or else a doubt."""
    found, supplier = Candidates(line=line, bills=cited), theirs[0].supplier
    paid = f"{abs(line.amount)} {line.currency}"
    ways = _ways_to_pay(line, cited, theirs)

    if line.iban and accounts and line.iban not in accounts:
        found.doubt = f"The account {line.iban} is not on file for {supplier}."
    elif len(ways) > 1:
        found.doubt = f"The open bills of {supplier} come to {paid} in more than one way."
    elif not ways and cited and total_of(cited) == line.amount:
        found.doubt = "It names a bill that is in another currency, or is dated after the payment."
    elif not ways and cited:
        owed = f"{abs(total_of(cited))} {cited[0].currency or 'in no stated currency'}"
        found.doubt = f"It is for {paid}, and the bills that it names have {owed} open."
    elif not ways:
        found.doubt = f"No open bills of {supplier} up to {line.day} come to {paid}."
    elif not cited and (number := evidence.other_number(ways[0], theirs)):
        found.doubt = f"It gives the number {number}, which may be a paid or an unbooked bill."
    else:
        found.bills = ways[0]
    return found


def _ways_to_pay(
    line: Line, cited: Sequence[OpenBill], theirs: Sequence[OpenBill]
) -> list[list[OpenBill]]:
    """Each has all that is cited. Beside those, only a credit may go unmentioned."""
    payable = [
        bill
        for bill in theirs
        if bill.currency == line.currency and (bill.issue_date or line.day) <= line.day
    ]
    if any(bill not in payable for bill in cited):
        return []
    rest = line.amount - total_of(cited)
    if cited and not rest:
        return [list(cited)]

    free = [bill for bill in payable if bill not in cited and not (cited and bill.owed > 0)]
    sizes = range(1, len(free) + 1) if len(free) <= _MOST_COMBINED else (1, len(free))
    fits = (more for n in sizes for more in combinations(free, n) if total_of(more) == rest)
    return [[bill for bill in payable if bill in cited or bill in more] for more in fits]


def _paid_before(
    line: Line, evidence: Evidence, still_open: Sequence[OpenBill], erp: PayingErp
) -> str | None:
    open_ids = {bill.id for bill in still_open}
    for payment in erp.payments(line.day - _A_YEAR, line.day + _A_YEAR):
        for share in payment.shares:
            if share.bill not in open_ids and evidence.gives(share.number or ""):
                return f"{share.number} was settled on {payment.day}. It may have been paid twice."
    return None


def _accounts(supplier: str, erp: PayingErp) -> list[str]:
    return known.ibans if (known := erp.supplier(supplier)) else []


def _is_part_of(name: str, other: str) -> bool:
    return name != other and name_key(name) in name_key(other)
