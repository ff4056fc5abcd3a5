"""What is on screen belongs together, and controls stay put. In both engines and both languages."""

import os
import time

import pytest

from tests.harness import eventually
from tests.service.test_judging import SOUND
from tests.web.browser import STICKING_OUT
from tests.web.webdriver import DRIVERS, END, ENTER, HOME, window_of

LONG = "#/lab?training.epochs=100000&architecture.hidden=[128,64]&training.learning_rate=0.05"
WIDTHS = "#/lab?dataset=moons&training.epochs=20&split.test=0&vary=architecture.hidden"
AT_EPOCH_0 = "[Ee]poche? 0:"


@pytest.fixture(scope="module", params=DRIVERS)
def engine(request):
    if not DRIVERS[request.param] and not os.environ.get("CI"):
        pytest.skip("These need chromedriver, or WebKitWebDriver and xvfb-run, on the PATH.")
    with window_of(request.param) as window:
        yield window


@pytest.fixture(params=["de", "en"])
def tablet(request, engine, stack):
    """A pupil who has signed in, at an iPad's width."""
    engine.language, engine.url = request.param, stack.url
    engine.room, [engine.client] = stack.seats(1)
    engine.ask("/window/rect", width=820, height=1180)
    arrive(engine, f"#token={engine.client.token}")
    engine.sees(".data figcaption", ".")
    yield engine
    assert engine.run(STICKING_OUT) <= 0
    assert engine.run("sessionStorage.getItem('error')") is None


def arrive(tablet, fragment=""):
    """On a device that remembers nothing."""
    tablet.ask("/url", url=f"{tablet.url}/static/icon.svg")
    tablet.run("[localStorage.clear(), sessionStorage.clear()]")
    tablet.load(f"{tablet.url}/?language={tablet.language}{fragment}")


def upload(tablet, folder):
    (folder / "own.csv").write_text(SOUND.to_csv())
    tablet.tap("Upload")
    tablet.keys("[type=file]", str(folder / "own.csv"))
    tablet.tap("Use this table")
    tablet.sees("dialog", [])
    tablet.sees(".data h2", ["own.csv"])


def test_a_result_keeps_its_settings_and_its_epoch(tablet):
    tablet.go(f"{WIDTHS}&values=[[2],[8]]")
    tablet.sees("[name='training.epochs']", ["20"])
    tablet.tap("Compare")
    tablet.sees(".results h2", "(units|Neuronen): 8")
    tablet.tap("Compare")
    tablet.type("seed", "7" + ENTER)
    tablet.sees(".outdated", "Seed: 42")
    tablet.keys(".transport input", HOME)
    eventually(lambda: "epoch=0" in tablet.run("location.hash"))
    tablet.reload()
    tablet.sees(".details", AT_EPOCH_0)
    tablet.sees(".outdated", "Seed: 42")
    tablet.type("seed", "42" + ENTER)
    tablet.sees(".outdated", [""])
    assert len(list(tablet.client.runs())) == 2

    # Where a network is unsure its map is transparent, so the caption holds in either theme.
    strengths = """(map => map.getContext('2d').getImageData(0, 0, map.width, map.height).data
        .filter((_, at) => at % 4 == 3).sort())(document.querySelector('.run-1 canvas')).at(%d)"""
    tablet.keys(".transport input", END)
    tablet.sees(".standing", "Epoche? 20")
    tablet.sees(".maps figcaption", tablet.say("Probability: strong colour is sure"))
    unsure, sure = (tablet.run(strengths.replace("%d", at)) for at in ("0", "-1"))
    assert unsure < 5 < 50 < sure


def test_a_stopped_run_shows_what_it_has_and_a_view_that_is_left_asks_nothing(tablet, stack):
    tablet.go(LONG)
    tablet.sees("[name='training.epochs']", ["100000"])
    tablet.tap("Train")
    tablet.sees(".standing", r"Epoche? [1-9]")
    tablet.tap("Stop")
    tablet.sees(".standing", "Stopped|Gestoppt|Abgebrochen")
    tablet.keys(".transport input", HOME)
    tablet.sees(".details", AT_EPOCH_0)

    stack.client().classes.change(tablet.room.id, paused=True)
    tablet.go("#/topics?topic=sweep&seeds=1")
    tablet.tap("Start")
    tablet.sees(".outcome [role=status]", "Train")
    tablet.go_to("Softmax")
    tablet.sees("[name=z0]", ["0"])
    answered = tablet.requests_for("/findings?")
    time.sleep(3.5)  # the request that was waiting runs out, and no other may follow it
    [study] = tablet.client.studies()
    study.cancel()  # which would answer such a one
    time.sleep(0.3)
    assert tablet.requests_for("/findings?") <= answered + 1
    tablet.go_to("Topics")
    tablet.sees(".findings h2", "(Stopped|Gestoppt).* 6")


def test_softmax_takes_the_first_tap_and_clamps_nothing(tablet):
    tablet.go("#/softmax?logits=[1,0,0]&target=0&row=5")
    tablet.sees(".remark", "5")
    tablet.type("z0", "8" + ENTER)
    tablet.sees("[role=alert]", "±5")
    tablet.sees("[name=z0]", ["1"])
    tablet.keys("[name=slider1]", END)
    tablet.sees(".remark", [])
    tablet.type("z2", "2")
    tablet.tap("+")
    tablet.sees("[name^=z]", ["1", "5", "2", "0"])


def test_a_fence_can_be_undone_and_stepping_finds_the_way_back(tablet):
    tablet.go_to("By hand")
    for act, now in (("−", "1.5"), ("+", "2.5"), ("Undo", "1.5"), ("Undo", "2.5")):
        tablet.tap(act)
        tablet.sees("tbody tr:last-child input", f"^−{now} ")

    tablet.go("#/steps?dataset=penguins&row=3&stage=0")
    tablet.sees(".diagram", "x =")
    first = tablet.texts(".diagram")
    tablet.type("row", "4" + ENTER)  # it has a gap
    tablet.sees("[role=alert]", "4")
    tablet.sees(".diagram", [])
    tablet.go("#/steps?dataset=penguins&row=3&stage=12")
    tablet.tap("Go on with the next row")
    tablet.sees("[name=row]", ["5"])
    tablet.tap("Reset the weights")
    tablet.sees(".diagram", first)


def test_a_table_is_uploaded_once_used_in_topics_and_deleted(tablet, tmp_path):
    def listed():
        return tablet.texts("[name=dataset] option").count("own.csv")

    tablet.go("#/topics?topic=pca")
    tablet.sees("[name=components]", ["10"])
    tablet.tap("Lab")
    for _ in range(2):
        upload(tablet, tmp_path)
    tablet.go_to("Topics")
    tablet.sees("[name=components]", ["10"])
    tablet.choose("dataset", "own.csv")
    tablet.sees(".data h2", ["own.csv"])
    assert listed() == 1
    tablet.choose("target", "a")
    tablet.tap("Start")
    tablet.sees(".findings", "'a'")
    tablet.tap("Delete this table")
    tablet.tap("OK")
    tablet.sees("[name=components]", ["10"])
    eventually(lambda: not listed())


def test_a_teachers_address_opens_once_the_table_is_shared(tablet, stack, tmp_path):
    key = stack.client().keys.create("teacher").token
    [seat] = stack.client(key).classes.create("10b", 1).seats

    def open_as(token, address):
        arrive(tablet, f"#token={token}")
        tablet.sees("main h2", ".")
        tablet.go(address)

    open_as(key, "#/topics?topic=cross-validation")
    tablet.sees("[name=folds]", ["5"])
    upload(tablet, tmp_path)
    tablet.type("values", "1,2")
    tablet.tap("Start")
    tablet.sees(".findings tbody th", ["1", "2"])
    address = eventually(lambda: "show=" in (now := tablet.run("location.hash")) and now)
    open_as(seat.token, address)
    tablet.sees(".remark", "not shared with you|nicht")
    assert not any(tablet.texts("[role=alert]"))

    open_as(key, address)
    tablet.sees(".data h2", ["own.csv"])
    tablet.tap("Share")
    tablet.click("dialog [type=checkbox]")
    eventually(lambda: any(each.owner for each in stack.client(seat.token).datasets))
    open_as(seat.token, address)
    tablet.sees(".data h2", ["own.csv"])
    tablet.tap("Start")
    tablet.sees(".findings tbody th", ["1", "2"])


def test_what_is_typed_into_a_topic_is_read_as_it_is_meant(tablet):
    tablet.go("#/topics?topic=ridge")
    tablet.type("values", "1,10")
    tablet.tap("Start")
    tablet.sees(".findings tbody th", ["1", "10"])
    tablet.go("#/topics?topic=gram")
    tablet.type("gram", "K = [[1,2],[2,1]]\t")
    tablet.sees(".findings", "3.*−1|−1.*3")
    tablet.sees(".findings h2", "not|[Nn]icht|[Kk]ein")


def test_a_seat_is_found_again_after_the_holidays_and_a_lesson_fits_a_small_window(tablet, stack):
    stack.client().assignments.create(tablet.room.id, "regions-by-hand")
    tablet.ask("/window/rect", width=627, height=660)
    arrive(tablet)
    tablet.keys(".join input", tablet.room.join_code + ENTER)
    for name, value in (("w1", "2"), ("w2", "2"), ("b", "0")):
        tablet.type(f"{tablet.say('Unit {unit}').format(unit=1)}, {name}", value + ENTER)
    tablet.tap("Check")
    tablet.sees(".question", "✓")

    [code] = tablet.texts(".reminder code")
    arrive(tablet)
    tablet.sees(".join h2", [tablet.say("Been here before?")])
    tablet.keys(".join input", code + ENTER)
    tablet.sees(".question", "✓")
