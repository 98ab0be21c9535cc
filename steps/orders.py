"""The three-way match: a bill, with those before it, against its order and the goods receipts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from difflib import SequenceMatcher
from functools import lru_cache, partial

from handrail.documents import words_in
from schemas.payables import Bill, BillLine, Difference, Order, OrderLine, Receipt
from schemas.settings import Payables
from steps.names import code_key, name_key

# How alike two descriptions must be to mean one item, from 0 to 1.
_SAME_ITEM = 0.6

_ROUNDING = Decimal("0.05")
_ZERO = Decimal(0)


def compare(
    bill: Bill,
    order: Order | None,
    receipts: Iterable[Receipt],
    booked: Iterable[Bill],
    rules: Payables,
) -> list[Difference]:
    if not bill.order_reference:
        return []
    if order is None:
        return [Difference(kind="order", subject="the order", invoiced=bill.order_reference)]

    subject = f"order {order.reference}"
    if name_key(bill.supplier) != name_key(order.supplier):
        ordered, invoiced = order.supplier, bill.supplier
        return [Difference(kind="supplier", subject=subject, expected=ordered, invoiced=invoiced)]
    if bill.currency != order.currency:
        ordered, invoiced = order.currency, bill.currency or "not stated"
        return [Difference(kind="currency", subject=subject, expected=ordered, invoiced=invoiced)]
    if bill.total < 0:
        return []  # A credit gives back some of an order, and cannot be expected to match it.

    earlier = [b for b in booked if code_key(b.order_reference or "") == code_key(order.reference)]
    match = _Match(bill, order, list(receipts), earlier, rules)
    return [*match.prices(), *match.quantities()] or match.totals()


@dataclass(frozen=True)
class _Match:
    bill: Bill
    order: Order
    receipts: Sequence[Receipt]
    earlier: Sequence[Bill]
    rules: Payables

    def prices(self) -> Iterator[Difference]:
        for line in self.bill.lines:
            if line.amount <= 0:
                continue
            if (item := _item_of(line, self.order)) is None:
                yield Difference(kind="item", subject=line.description, invoiced=str(line.amount))
            elif line.quantity and not self._is_at_order_price(line, item):
                yield Difference(
                    kind="unit_price",
                    subject=item.description,
                    expected=_money(item.unit_price),
                    invoiced=_money(round(line.amount / abs(line.quantity), 4)),
                )

    def quantities(self) -> Iterator[Difference]:
        now, before = self._billed([self.bill]), self._billed(self.earlier)
        for item in self.order.lines:
            invoiced, billed = now[item.description], before[item.description]
            if invoiced <= 0:
                continue
            found = partial(
                Difference,
                subject=item.description,
                invoiced=_count(invoiced),
                billed_before=_count(billed) if billed else None,
            )
            if invoiced + billed > self._with_surplus(item.quantity):
                yield found(kind="quantity", expected=_count(item.quantity))
            elif invoiced + billed > (received := self._received(item)):
                yield found(kind="quantity_received", expected=_count(received))

    def totals(self) -> list[Difference]:
        """For what the lines do not show: charges, small gaps that add up, and bills with none."""
        net, items = self.bill.before_tax, self.order.lines
        found = partial(Difference, subject=f"order {self.order.reference}", invoiced=_money(net))
        if self.bill.lines:
            now = self._billed([self.bill])
            worth = sum((now[item.description] * item.unit_price for item in items), _ZERO)
            if net - worth > self._tolerance(worth):
                ordered = _money(round(worth, 2))
                return [found(kind="net", subject="the items billed", expected=ordered)]

        billed = sum((bill.before_tax for bill in self.earlier), _ZERO)
        found = partial(found, billed_before=_money(billed) if billed else None)
        if net + billed - self._with_surplus(self.order.net) > self._tolerance(self.order.net):
            return [found(kind="net", expected=_money(round(self.order.net, 2)))]
        received = sum((self._received(item) * item.unit_price for item in items), _ZERO)
        if net + billed - received > self._tolerance(received):
            return [found(kind="net_received", expected=_money(round(received, 2)))]
        return []

    def _billed(self, bills: Iterable[Bill]) -> defaultdict[str, Decimal]:
        """The quantity of each item."""
        billed: defaultdict[str, Decimal] = defaultdict(Decimal)
        for line in (line for bill in bills for line in bill.lines if line.amount):
            if (item := _item_of(line, self.order)) is None:
                continue
            if not line.quantity:
                implied = line.amount / item.unit_price if item.unit_price else _ZERO
                billed[item.description] += round(implied, 3)
            elif line.amount > 0:
                billed[item.description] += abs(line.quantity)
            elif self._is_at_order_price(line, item):  # Any other credit returns no goods.
                billed[item.description] -= abs(line.quantity)
        return billed

    def _received(self, item: OrderLine) -> Decimal:
        if not (self.rules.receipts and item.needs_receipt):
            return self._with_surplus(item.quantity)
        key = code_key(item.description)
        return sum((r.quantity for r in self.receipts if code_key(r.description) == key), _ZERO)

    def _is_at_order_price(self, line: BillLine, item: OrderLine) -> bool:
        # By the amount: a fraction of a cent on the price matters when there are thousands.
        worth = abs(line.quantity or _ZERO) * item.unit_price
        return abs(abs(line.amount) - worth) <= self._tolerance(worth)

    def _with_surplus(self, ordered: Decimal) -> Decimal:
        return ordered * (1 + self.rules.quantity_percent / 100)

    def _tolerance(self, amount: Decimal) -> Decimal:
        most = self.rules.tolerance_amount / (self.rules.rate_of(self.order.currency) or 1)
        return max(_ROUNDING, min(abs(amount) * self.rules.tolerance_percent / 100, most))


def _item_of(line: BillLine, order: Order) -> OrderLine | None:
    place = _likest(line.description, tuple(item.description for item in order.lines))
    return None if place is None else order.lines[place]


# Every line of every earlier bill is paired again, several times for each match.
@lru_cache(maxsize=4096)
def _likest(description: str, items: tuple[str, ...]) -> int | None:
    keys = [code_key(item) for item in items]
    if (key := code_key(description)) in keys:
        return keys.index(key)
    scores = [_likeness(words_in(description), words_in(item)) for item in items]
    return scores.index(best) if (best := max(scores, default=0)) >= _SAME_ITEM else None


def _likeness(billed: list[str], ordered: list[str]) -> float:
    only_billed, only_ordered = set(billed) - set(ordered), set(ordered) - set(billed)
    if _has_figure(only_billed) and _has_figure(only_ordered):
        return 0  # An M4 screw is no M5, however alike the words.
    alike = SequenceMatcher(None, " ".join(billed), " ".join(ordered)).ratio()
    # An invoice often adds an article number or a period to the order's words.
    return alike if only_ordered or not ordered else _SAME_ITEM + alike * (1 - _SAME_ITEM)


def _has_figure(words: Iterable[str]) -> bool:
    return any(letter.isdigit() for word in words for letter in word)


def _count(quantity: Decimal) -> str:
    return f"{quantity.normalize():f}"


def _money(amount: Decimal) -> str:
    return f"{amount:.2f}" if amount == round(amount, 2) else _count(amount)
