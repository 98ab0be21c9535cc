"""The three-way match: a bill, with those before it, against its order and the goods receipts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from difflib import SequenceMatcher
from functools import lru_cache, partial

from schemas.payables import Bill, BillLine, Difference, Order, OrderLine, Receipt
from schemas.settings import Payables
from steps.ledger.names import code_key, item_key, item_words, name_key

# How alike two descriptions must be to mean one item, from 0 to 1.
_SAME_ITEM = 0.6

ROUNDING = Decimal("0.05")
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
    found = []
    if name_key(bill.supplier) != name_key(order.supplier):
        found.append(
            Difference(
                kind="supplier", subject=subject, expected=order.supplier, invoiced=bill.supplier
            )
        )
    if other_currency := bill.currency != order.currency:
        given = bill.currency or "not stated"
        found.append(
            Difference(kind="currency", subject=subject, expected=order.currency, invoiced=given)
        )
    if bill.total < 0:
        return found  # A credit gives back some of an order, and cannot be expected to match it.

    # No difference stands in for another: approving one must not approve those behind it.
    earlier = [b for b in booked if code_key(b.order_reference or "") == code_key(order.reference)]
    match = _Match(bill, order, list(receipts), earlier, rules)
    if other_currency:
        return [*found, *match.quantities()]
    return [*found, *match.prices(), *match.quantities(), *match.charges(), *match.totals()]


@dataclass(frozen=True)
class _Match:
    bill: Bill
    order: Order
    receipts: Sequence[Receipt]
    earlier: Sequence[Bill]
    rules: Payables

    def prices(self) -> list[Difference]:
        return [difference for difference, _ in self._price_gaps()]

    def _price_gaps(self) -> Iterator[tuple[Difference, Decimal]]:
        """Each with the amount that it adds to the bill."""
        for line in self.bill.lines:
            if line.amount <= 0:
                continue
            if (item := _item_of(line, self.order)) is None:
                stray = Difference(kind="item", subject=line.description, invoiced=str(line.amount))
                yield stray, line.amount
            elif line.quantity and not self._is_at_order_price(line, item):
                dearer = Difference(
                    kind="unit_price",
                    subject=item.description,
                    expected=_money(item.unit_price),
                    invoiced=_money(round(line.amount / abs(line.quantity), 4)),
                )
                yield dearer, line.amount - abs(line.quantity) * item.unit_price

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
            ordered, received = self._with_surplus(item.quantity), self._received(item)
            if invoiced + billed > ordered:
                yield found(kind="quantity", expected=_count(item.quantity))
            if received < min(invoiced + billed, ordered):
                yield found(kind="quantity_received", expected=_count(received))

    def charges(self) -> Iterator[Difference]:
        """What is billed beside the lines, and gaps in price that are small each but add up."""
        worth = self._worth() + self._shown_by_prices()
        if self.bill.lines and self.bill.before_tax - worth > self._tolerance(worth):
            yield Difference(
                kind="charges",
                subject=f"order {self.order.reference}",
                invoiced=_money(round(self.bill.before_tax - worth, 2)),
            )

    def totals(self) -> Iterator[Difference]:
        """By amount, as a bill may have no lines. What a line's difference shows is left out."""
        billed = sum((bill.before_tax for bill in self.earlier), _ZERO)
        found = partial(
            Difference,
            subject=f"order {self.order.reference}",
            invoiced=_money(self.bill.before_tax),
            billed_before=_money(billed) if billed else None,
        )

        def ordered(item: OrderLine) -> Decimal:
            return self._with_surplus(item.quantity)

        if over_order := self._exceeds(ordered, billed):
            yield found(kind="net", expected=_money(round(self.order.net, 2)))
        received = self._value(self._received)
        if self._exceeds(self._received, billed) and not (
            over_order and received >= self.order.net
        ):
            yield found(kind="net_received", expected=_money(round(received, 2)))

    def _exceeds(self, most: Callable[[OrderLine], Decimal], billed: Decimal) -> bool:
        now, before = self._billed([self.bill]), self._billed(self.earlier)

        def surplus(item: OrderLine) -> Decimal:
            invoiced = now[item.description]
            return max(_ZERO, min(invoiced, invoiced + before[item.description] - most(item)))

        rest = self.bill.before_tax - self._shown_by_prices() - self._value(surplus)
        limit = self._value(most)
        return rest > ROUNDING and rest + billed - limit > self._tolerance(limit)

    def _worth(self) -> Decimal:
        now = self._billed([self.bill])
        return self._value(lambda item: now[item.description])

    def _value(self, quantity: Callable[[OrderLine], Decimal]) -> Decimal:
        return sum((quantity(item) * item.unit_price for item in self.order.lines), _ZERO)

    def _shown_by_prices(self) -> Decimal:
        return sum((excess for _, excess in self._price_gaps()), _ZERO)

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
        key = item_key(item.description)
        return sum((r.quantity for r in self.receipts if item_key(r.description) == key), _ZERO)

    def _is_at_order_price(self, line: BillLine, item: OrderLine) -> bool:
        # By the amount: a fraction of a cent on the price matters when there are thousands.
        worth = abs(line.quantity or _ZERO) * item.unit_price
        return abs(abs(line.amount) - worth) <= self._tolerance(worth)

    def _with_surplus(self, ordered: Decimal) -> Decimal:
        return ordered * (1 + self.rules.quantity_percent / 100)

    def _tolerance(self, amount: Decimal) -> Decimal:
        most = self.rules.tolerance_amount / (self.rules.rate_of(self.order.currency) or 1)
        return max(ROUNDING, min(abs(amount) * self.rules.tolerance_percent / 100, most))


def _item_of(line: BillLine, order: Order) -> OrderLine | None:
    place = _likest(line.description, tuple(item.description for item in order.lines))
    return None if place is None else order.lines[place]


# Every line of every earlier bill is paired again, several times for each match.
@lru_cache(maxsize=4096)
def _likest(description: str, items: tuple[str, ...]) -> int | None:
    keys = [item_key(item) for item in items]
    if (key := item_key(description)) in keys:
        return keys.index(key)
    scores = [_likeness(item_words(description), item_words(item)) for item in items]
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
