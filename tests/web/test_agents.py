"""Agents and searches on the run and task pages. The model is scripted."""

import re

from handrail.testing import calls
from tests.web import office


def test_a_search_is_drawn_as_a_tree(clerk, engine, replies):
    replies += office.SPELLINGS
    run = engine.run(office.spell)

    page = clerk.page(f"/runs/{run.id}")
    levels = [int(one["aria-level"]) for one in page.having("aria-level")]

    assert list(zip(levels, re.findall(r'glimpse">(\w*)<', page.html), strict=True)) == [
        (1, ""),
        (2, "c"),
        (3, "cx"),
        (3, "cart"),
        (2, "caz"),
        (3, "cazx"),
        (3, "cazxx"),
    ]
    assert "Chosen #6" in page.text


def test_a_question_is_answered_with_the_agents_turns_in_sight(clerk, engine, replies, ended):
    replies += [calls("invert", number=4), calls("ask_person", question="Which year?")]
    replies.append(calls("finish", result="done"))
    (task,) = engine.run(office.assist, "Settle it.").tasks

    text = clerk.page(f"/tasks/{task.id}").text
    unanswered, answered = clerk.decide(task), clerk.decide(task, changes={"value": "2030"})
    run = ended(task.run_id)

    assert "The model asks: Which year?" in text
    assert re.search(r"Turn 1 .*invert.*0\.25", text.partition("2 model calls")[0])
    assert (unanswered.status, "Answered: " in answered.text) == (422, True)
    assert "2030" in run.steps["helper"].attempts[0].turns[1].result
    assert "<title>helper/invert</title>" in clerk.page(f"/runs/{run.id}").html
