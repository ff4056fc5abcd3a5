"""What is on screen belongs together, and controls stay put. In both languages."""

import re

import pytest
from playwright.sync_api import expect

from tests.service.test_judging import SOUND

LONG = "#/lab?training.epochs=100000&architecture.hidden=[128,64]&training.learning_rate=0.05"


@pytest.fixture(params=["de", "en"])
def tablet(request, visit, stack):
    classroom, [seat] = stack.seats(1)
    visitor = visit(screen="ipad", language=request.param).open(f"#token={seat.token}")
    visitor.client, visitor.classroom = seat, classroom
    expect(visitor.page.locator(".data .plane").first).to_be_visible()
    return visitor


def upload(visitor):
    visitor.button("Upload").click()
    file = {"name": "own.csv", "mimeType": "text/csv", "buffer": SOUND.to_csv().encode()}
    visitor.page.locator("[type=file]").set_input_files(file)
    visitor.button("Use this table").click()
    expect(visitor.page.locator("dialog")).to_have_count(0)
    expect(visitor.page.locator(".data h2")).to_have_text("own.csv")


def test_a_result_keeps_its_settings_and_its_epoch(tablet):
    page, warning = tablet.page, tablet.page.locator(".outdated")
    tablet.open(
        "#/lab?dataset=moons&training.epochs=20&split.test=0&vary=architecture.hidden&values=[[2],[8]]"
    )
    expect(tablet.field("training.epochs")).to_have_value("20")
    tablet.field(tablet.say("Compare")).click()
    expect(page.locator(".results h2")).to_contain_text(re.compile("(units: |Neuronen: )8"))
    tablet.field(tablet.say("Compare")).click()
    tablet.type("seed", "7")
    expect(warning).to_contain_text("Seed: 42")
    page.get_by_role("slider").press("Home")
    expect(page).to_have_url(re.compile("epoch=0"))
    page.reload()
    expect(page.locator(".details")).to_contain_text(re.compile("[Ee]poche? 0:"))
    expect(warning).to_contain_text("Seed: 42")
    tablet.type("seed", "42")
    expect(warning).to_be_hidden()
    assert len(list(tablet.client.runs())) == 2


def test_a_stopped_run_shows_what_it_has_and_a_view_that_is_left_asks_nothing(tablet, stack):
    page = tablet.open(LONG).page
    expect(tablet.field("training.epochs")).to_have_value("100000")
    tablet.field(tablet.say("Train")).click()
    expect(page.locator(".column")).to_have_attribute("data-epoch", re.compile(r"\d"))
    tablet.button("Stop").click()
    expect(page.locator(".standing")).to_contain_text(re.compile("Stopped|Gestoppt|Abgebrochen"))
    expect(page.locator(".details table")).to_be_visible()

    stack.client().classes.change(tablet.classroom.id, paused=True)
    tablet.open("#/topics?topic=lasso")
    with page.expect_request(re.compile("findings")):
        tablet.button("Start").click()
    with page.expect_response(re.compile("findings")):
        tablet.go_to("Softmax")
    asked = len(tablet.requests)
    page.wait_for_timeout(600)
    assert not any("findings" in url for url in tablet.requests[asked:])
    tablet.go_to("Topics")
    tablet.button("Stop").click()
    expect(page.locator(".findings h2")).to_contain_text(re.compile("(Stopped|Gestoppt).* 55"))


def test_softmax_takes_the_first_tap_and_clamps_nothing(tablet):
    page = tablet.open("#/softmax?logits=[1,0,0]&target=0&row=5").page
    expect(page.locator(".remark")).to_contain_text("5")
    tablet.type("z0", "8")
    expect(page.get_by_role("alert")).to_contain_text("±5")
    expect(tablet.field("z0")).to_have_value("1")
    tablet.field("slider1").press("End")
    expect(page.locator(".remark")).to_have_count(0)
    tablet.field("z2").fill("2")
    tablet.field("count+").tap()
    expect(tablet.field("z3")).to_have_value("0")
    expect(tablet.field("z2")).to_have_value("2")


def test_a_fence_opens_on_one_side_and_every_change_can_be_undone(tablet):
    bias = tablet.open("#/hand").page.locator("tbody tr:last-child input").first
    for act, now in (("−", "1.5"), ("+", "2.5"), ("Undo", "1.5"), ("Undo", "2.5")):
        (tablet.button(act) if act == "Undo" else tablet.field(f"units{act}")).tap()
        expect(bias).to_have_value(re.compile(f"^−{now}$"))
    expect(tablet.button("Undo")).to_be_disabled()


def test_stepping_passes_a_gap_and_finds_the_way_back(tablet):
    page = tablet.open("#/steps?dataset=penguins&row=3&stage=0").page
    first = page.locator(".diagram").text_content()
    tablet.type("row", "4")
    expect(page.get_by_role("alert")).to_contain_text("4")
    expect(page.locator(".diagram")).to_have_count(0)
    tablet.open("#/steps?dataset=penguins&row=3&stage=12")
    tablet.button("Go on with the next row").click()
    expect(tablet.field("row")).to_have_value("5")
    tablet.button("Reset the weights").click()
    expect(page.locator(".diagram")).to_have_text(first)
    tablet.ignore_refusals(422)


def test_a_table_is_uploaded_once_used_in_topics_and_deleted(tablet):
    page = tablet.page
    tablet.open("#/topics?topic=pca")
    expect(tablet.field("components")).to_have_value("10")
    tablet.go_to("Lab")
    upload(tablet)
    upload(tablet)
    tablet.go_to("Topics")
    expect(tablet.field("dataset").locator("option", has_text="own.csv")).to_have_count(1)
    tablet.field("dataset").select_option("own.csv")
    expect(page.locator(".data h2")).to_have_text("own.csv")
    tablet.field("target").select_option("a")
    tablet.button("Start").click()
    expect(page.locator(".findings")).to_contain_text("'a'")
    tablet.check_screen()
    tablet.button("Delete this table").click()
    tablet.button("OK").click()
    expect(tablet.field("components")).to_have_value("10")
    expect(tablet.field("dataset").locator("option", has_text="own.csv")).to_have_count(0)


def test_a_teachers_address_opens_once_the_table_is_shared(visit, stack):
    key = stack.client().keys.create("teacher").token
    [seat] = stack.client(key).classes.create("10b", 1).seats
    teacher = visit().open(f"#token={key}")
    teacher.go_to("Topics")
    teacher.field("topic").select_option("Cross-validation")
    expect(teacher.field("folds")).to_have_value("5")
    upload(teacher)
    teacher.type("values", "1,2")
    teacher.button("Start").click()
    expect(teacher.page.locator(".findings tbody th")).to_have_text(["1", "2"])
    expect(teacher.page).to_have_url(re.compile("show="))
    pupil = visit().open(f"#token={seat.token}")
    expect(pupil.field("dataset")).to_be_visible()
    pupil.page.goto(teacher.page.url)
    expect(pupil.page.locator(".remark")).to_contain_text("not shared with you")
    expect(pupil.page.get_by_role("alert")).to_have_count(0)
    teacher.button("Share").click()
    with teacher.page.expect_response(re.compile("/datasets/")):
        teacher.page.get_by_role("checkbox", name="10b").check()
    pupil.page.reload()
    expect(pupil.page.locator(".data h2")).to_have_text("own.csv")
    pupil.button("Start").click()
    expect(pupil.page.locator(".findings tbody th")).to_have_text(["1", "2"])
    pupil.ignore_refusals(404)


@pytest.mark.parametrize("screen", ["frame", "phone", "ipad"])
def test_question_and_experiment_are_within_reach_of_each_other(visit, stack, screen):
    classroom, [seat] = stack.seats(1)
    stack.client().assignments.create(classroom.id, "ce-vs-mse")
    pupil = visit(screen=screen, language="de").open(f"#token={seat.token}")
    pupil.page.locator(".stage button.primary").click()
    maps, question = pupil.page.locator(".plane").first, pupil.page.locator(".question").first
    expect(pupil.page.locator(".results h2")).to_contain_text("CCE")
    if screen == "phone":
        pupil.button("Question").tap()
        expect(question).to_be_in_viewport()
        pupil.button("Experiment").tap()
        expect(pupil.page.locator(".stage")).to_be_in_viewport()
    else:
        maps.scroll_into_view_if_needed()
        question.scroll_into_view_if_needed()
        expect(maps).to_be_in_viewport()
    pupil.check_screen()
