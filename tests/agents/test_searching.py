"""Search with backtracking, on a scripted model."""

import pytest

from handrail import DefinitionError, Prompt, check, workflow
from handrail.agents import search


@check
def spells(text: str, word: str) -> str | None:
    return None if text == word else f"'{text}' is not the word."


def shared_letters(text: str, word: str) -> int:
    if "!" in text:
        raise ValueError("no shouting")
    return sum(a == b for a, b in zip(text, word, strict=False)) - text.count("x")


def speller(**options):
    @search(str, score=shared_letters, **options)
    def extend(text: str, word: str) -> Prompt:
        return Prompt(f"Go on from '{text}'.", parse=lambda answer: text + answer)

    return workflow(lambda: extend("", "cart").checked_by(spells("cart")))


def letters(*texts):
    return [f'"{text}"' if isinstance(text, str) else text for text in texts]


def tree(run):
    (attempt,) = run.steps["extend"].attempts
    return [(c.parent, c.value.strip('"'), c.outcome) for c in attempt.candidates[1:]]


def test_it_expands_the_best_and_goes_back_when_that_leads_nowhere(engine_with):
    engine = engine_with(*letters("c", "caz", "x", "xx", "x", "art"))

    run = engine.run(speller(at_most=9))

    assert run.output == "cart"
    assert tree(run) == [
        (0, "c", "kept"),
        (0, "caz", "kept"),
        (2, "cazx", "pruned"),
        (2, "cazxx", "pruned"),
        (1, "cx", "pruned"),
        (1, "cart", "chosen"),
    ]
    (message,) = engine.model.requests[-1].messages
    assert message.text == "Go on from 'c'.\n\nWhat is still wrong:\n- 'c' is not the word."
    assert [bool(request.draw) for request in engine.model.requests] == [False, True] * 3


def test_a_spent_search_hands_its_best_state_to_a_person(engine_with):
    (task,) = engine_with(*letters("ca", "!", "x")).run(speller(at_most=3)).tasks

    assert task.value == "ca"
    assert "None of 3 candidates passed the checks (1 no worse, 1 worse, 1 unusable)" in task.reason


def test_a_model_that_repeats_itself_is_stopped(engine_with):
    engine = engine_with(lambda _: '"x"')

    (task,) = engine.run(speller(at_most=50)).tasks

    assert ("keeps repeating itself" in task.reason, len(engine.model.requests)) == (True, 4)


def test_an_interrupted_search_keeps_its_tree(engine_with):
    flow = speller(at_most=9)
    with pytest.raises(KeyboardInterrupt):
        engine_with(*letters("ca", "x", KeyboardInterrupt())).submit(flow, {}, key="k")

    assert engine_with('"rt"').submit(flow, {}, key="k").output == "cart"


def test_the_state_and_the_score_must_fit_the_function():
    def other(number: int) -> str: ...

    with pytest.raises(DefinitionError, match="must take the state to improve, str, first"):
        search(str, score=shared_letters, at_most=2)(other)
    with pytest.raises(DefinitionError, match="takes the state first, and then by name"):
        search(int, score=shared_letters, at_most=2)(other)
