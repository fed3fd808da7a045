"""Errors, caps, threads and Ctrl-C."""

import _thread
import itertools
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

import mexer


def test_errors_have_classes_and_places():
    with pytest.raises(mexer.RulesError, match=r"(?s)piel.*\^\^\^\^") as raised:
        mexer.parse("state pile = 9\nmove take: piel -= 1")
    assert (raised.value.line, raised.value.column) == (2, 12)
    vast = {"width": 9, "height": 9}
    endless = mexer.parse("state n = 1\nmove m:\n    while n: n = 1")
    for kind, ask in [
        (mexer.FileError, lambda: mexer.load("nowhere")),
        (mexer.InputError, lambda: mexer.load("nim", pile=3)),
        (mexer.InputError, lambda: mexer.value("{1|")),
        (mexer.UnsupportedError, lambda: mexer.load("kalah").solve(grundy=True)),
        (mexer.TimeoutCapError, lambda: mexer.load("connect4", vast).solve(timeout=0.2)),
        (mexer.MemoryCapError, lambda: mexer.load("connect4", vast).solve(all=True, memory=10**7)),
        (mexer.LimitError, lambda: endless.solve(steps=1000)),
        (TypeError, lambda: mexer.load("takeaway").solve(pile=1.5)),
        (ValueError, lambda: mexer.load("nim", method="magic")),
    ]:
        with pytest.raises(kind):
            ask()


def test_a_theory_that_fails_is_a_warning():
    rules = (
        "state n = 1\nmove m(t in 1..n): n -= t\ntheory t:\n    check n in [5]\n    claim win = 0"
    )
    with pytest.warns(mexer.MexerWarning, match="`t`"):
        assert mexer.parse(rules).solve(n=5000).outcome == "win"


@pytest.mark.parametrize(
    "ask",
    [lambda f: mexer.from_moves(f).solve(1), lambda f: mexer.load("kayles").check(win=f)],
)
def test_an_exception_comes_back_as_itself(ask):
    error = KeyError("mine")

    def faulty(_):
        raise error

    with pytest.raises(KeyError) as raised:
        ask(faulty)
    assert raised.value is error
    assert traceback.extract_tb(error.__traceback__)[-1].name == "faulty"


def test_a_game_asked_from_its_own_function_does_not_hang():
    game = mexer.from_moves(lambda n: [game.solve(n - 1)] if n else [])
    with pytest.raises(mexer.UnsupportedError):
        game.solve(2)
    nim = mexer.load("nim")
    assert nim.check(win=lambda at: nim.solve(piles=at.piles).outcome == "win", piles=[2, 3])


@pytest.mark.parametrize("width, height, flags", [(8, 7, {}), (6, 4, {"all": True})])
def test_ctrl_c_stops_a_solve_and_the_game_goes_on(width, height, flags):
    # The timer can fire only if the solve lets go of the interpreter.
    game = mexer.load("connect4", timeout=100)
    threading.Timer(0.5, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        game.solve(width=width, height=height, **flags)
    assert game.solve(width=4, height=3, **flags).outcome == "draw"


def test_ctrl_c_stops_an_endless_function_game():
    game = mexer.from_moves(lambda n: itertools.repeat(n + 1, 1) if n >= 0 else [], timeout=100)
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        game.solve(0)
    assert game.solve(-1).outcome == "loss"


def test_threads_share_a_game():
    game = mexer.load("kayles")
    with ThreadPoolExecutor(4) as pool:
        values = list(pool.map(lambda pins: game.solve(pins=pins).grundy, range(12)))
    assert values == [0, 1, 2, 3, 1, 4, 3, 2, 1, 4, 2, 6]
