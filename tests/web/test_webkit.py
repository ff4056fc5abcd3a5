"""The main flows in Safari's engine."""

import os
import re

import pytest

from tests.harness import eventually
from tests.web.browser import STICKING_OUT
from tests.web.webkit import DRIVER, ENTER, HOME, webkit


@pytest.fixture(scope="module")
def engine():
    if not DRIVER and not os.environ.get("CI"):
        pytest.skip("These need WebKitWebDriver and xvfb-run on the PATH.")
    with webkit() as window:
        yield window


@pytest.fixture(params=["de", "en"])
def safari(request, engine, stack):
    """A pupil who has just joined with the class's code, at an iPad's width."""
    engine.language = request.param
    engine.room, _ = stack.seats(1)
    engine.home = f"{stack.url}/?language={request.param}"
    engine.ask("/window/rect", width=820, height=1180)
    engine.open(f"{stack.url}/static/icon.svg")
    engine.run("localStorage.clear()")
    engine.open(engine.home)
    engine.keys(".join input", engine.room.join_code + ENTER)
    engine.find(".data .plane")
    yield engine
    assert engine.run(STICKING_OUT) <= 0


def test_runs_are_compared_and_are_still_there_after_the_holidays(safari):
    safari.type("seed", "7")
    safari.tap("Compare")
    safari.sees(".results h2", "CCE")
    safari.sees(".details", "1000")
    safari.keys(".transport input", HOME)
    eventually(lambda: re.search(r"[Ee]poche? 0:", safari.text(".details")))
    safari.type("seed", "8" + ENTER)
    safari.sees(".outdated", "Seed: 7")

    code = safari.text(".reminder code")
    safari.run("localStorage.clear()")
    safari.ask("/refresh")
    safari.sees(".join", safari.say("Been here before?"))
    safari.keys(".join input", code + ENTER)
    safari.tap("My runs")
    safari.sees(".history", "Seed: 7")


def test_the_first_tap_after_typing_counts_in_every_view(safari):
    safari.tap("Softmax")
    safari.type("z0", "2")
    safari.tap("Sure and wrong")
    safari.sees("[name=z0]", "5")

    safari.tap("By hand")
    safari.type(safari.say("Unit {unit}").format(unit=1) + ", b", "1")
    safari.tap("−")
    safari.sees(".stepper output", "2")
    safari.tap("Undo")
    safari.sees(".stepper output", "3")

    safari.open(f"{safari.home}#/topics?topic=ridge")
    safari.type("values", "1,10")
    safari.tap("Start")
    eventually(lambda: safari.text(".findings tbody th") == "1 10")


def test_a_lesson_is_answered_in_a_small_window(safari, stack):
    stack.client().assignments.create(safari.room.id, "regions-by-hand")
    safari.ask("/window/rect", width=627, height=560)
    safari.tap("Lessons")
    for name, value in (("w1", "2"), ("w2", "2"), ("b", "0")):
        safari.type(f"{safari.say('Unit {unit}').format(unit=1)}, {name}", value + ENTER)
    safari.tap("Check")
    safari.sees(".question", "✓")
