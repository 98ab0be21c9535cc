import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from handrail.models.throttle import OverloadedError, Throttle


def refuse(throttle, calls=1):
    with pytest.raises(OverloadedError), ExitStack() as together:
        for _ in range(calls):
            together.enter_context(throttle.slot())
        raise OverloadedError("429")


def test_calls_refused_together_halve_the_limit_once():
    throttle = Throttle(8)
    refuse(throttle, calls=8)
    assert throttle.limit == 4


def test_the_limit_falls_to_one_and_recovers_to_the_setting():
    throttle = Throttle(4)
    for _ in range(5):
        refuse(throttle)

    limits = []
    for _ in range(20):
        with throttle.slot():
            limits.append(throttle.limit)
    assert limits[:4] == [1, 2, 2, 3]
    assert limits[-1] == 4


def test_as_many_calls_as_the_limit_run_at_once_and_no_more():
    throttle = Throttle(3)
    together = threading.Barrier(3)
    running = []

    def call(number):
        with throttle.slot():
            running.append(number)
            together.wait()
            seen = len(running)
            together.wait()
            running.remove(number)
            return seen

    with ThreadPoolExecutor(12) as pool:
        assert set(pool.map(call, range(12))) == {3}
