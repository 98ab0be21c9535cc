"""The bills that a line may pay. A sum alone proves nothing: it takes a number or a payee too."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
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


@step(retries=2)
def find_candidates(
    line: Line, warning: str | None, named: str | None, erp: PayingErp = PAYING_ERP
) -> Candidates:
    everything, evidence = erp.open_bills(), Evidence(line.text)
    suppliers = by_supplier(everything)
    accounts = {name: _accounts(name, erp) for name in suppliers} if line.iban else {}
    cited = [bill for bill in everything if evidence.cites(bill)]
    payees = [n for n in suppliers if evidence.names(n) or line.iban in accounts.get(n, ())]
    hinted = [name for name in suppliers if evidence.hints_at(name)]

    # Two suppliers can use one number, and a name can be part of another.
    theirs = [bill for bill in cited if any(bill in suppliers[name] for name in payees or hinted)]
    cited = theirs or cited
    citing = [name for name, bills in suppliers.items() if any(bill in cited for bill in bills)]
    payees = citing if theirs else [*citing, *payees]
    payees = [n for n in payees if not any(_is_part_of(n, other) for other in payees)]

    found = Candidates(line=line, bills=cited)
    if len(payees) == 1:
        _match(found, evidence, suppliers[payees[0]], accounts.get(payees[0], []))
    elif payees:
        found.bills, found.doubt = [], f"It points to {' and to '.join(payees)}."
    else:
        found.doubt = "It gives neither the number of an open bill nor a supplier's name."
        for name in hinted if not warning else ():
            trial = Candidates(line=line)
            _match(trial, evidence, suppliers[name], accounts.get(name, []))
            if trial.doubt is None:
                found.payees[name] = trial.bills

    if warning:
        found.doubt = warning
    shown = [
        *bills_named(named, everything)[0],
        *cited,
        *found.bills,
        *(bill for name in (*payees, *hinted) for bill in suppliers[name]),
        *(bill for bill in everything if bill.owed == line.amount),
    ]
    found.open_bills = list({bill.id: bill for bill in shown}.values())[: _MOST_SHOWN + len(cited)]
    return found


def by_supplier(bills: Iterable[OpenBill]) -> dict[str, list[OpenBill]]:
    """Under the first spelling of each supplier's name."""
    grouped: defaultdict[str, list[OpenBill]] = defaultdict(list)
    for bill in bills:
        grouped[name_key(bill.supplier)].append(bill)
    return {theirs[0].supplier: theirs for theirs in grouped.values()}


def _match(
    found: Candidates, evidence: Evidence, theirs: list[OpenBill], accounts: list[str]
) -> None:
    """Gives `found` the bills of this one supplier that the line pays, or else a doubt."""
    line, cited, supplier = found.line, found.bills, theirs[0].supplier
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
    rest: Decimal = line.amount - total_of(cited)
    if cited and not rest:
        return [list(cited)]

    free = [bill for bill in payable if bill not in cited and not (cited and bill.owed > 0)]
    sizes = range(1, len(free) + 1) if len(free) <= _MOST_COMBINED else (1, len(free))
    fits = (more for n in sizes for more in combinations(free, n) if total_of(more) == rest)
    return [[bill for bill in payable if bill in cited or bill in more] for more in fits]


def _accounts(supplier: str, erp: PayingErp) -> list[str]:
    return known.ibans if (known := erp.supplier(supplier)) else []


def _is_part_of(name: str, other: str) -> bool:
    return name != other and name_key(name) in name_key(other)
