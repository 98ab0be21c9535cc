from handrail import approve, when, workflow
from handrail.graph import drawing
from tests.engine.bills import adds_up, draft, extract, over, post


@workflow
def pay(text: str) -> int | None:
    bill = extract(text).checked_by(adds_up())
    return when(text, lambda: post(approve(draft(bill.total), ask_if=[over(5)])))


def test_the_text_tells_each_kind_of_node_apart():
    assert drawing.as_text(pay).splitlines() == [
        "pay(text: str) -> int | None",
        "  [model]  extract(text)",
        "    [check]  adds_up",
        "  [when]   when:text(text)",
        "    then:",
        "      [code]   draft(extract.total)",
        "      [human]  approve(draft)",
        "        [check]  ask if: over",
        "      [effect] post(approve)",
    ]


def test_mermaid_gives_each_kind_its_own_shape():
    chart = drawing.as_mermaid(pay)

    for box in ('("extract")', '{{"adds_up"}}', '["draft"]', '[/"approve"\\]', '[("post")]'):
        assert box in chart
    assert "n0 --> n1" in chart
