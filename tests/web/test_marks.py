"""Answers, marks and classes in the browser, with a second tab or a slip of the finger."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.room import LESSON, WIDE, Room, ticks


def page_of(visit, pupil, **options):
    visitor = visit(**options).open(f"#token={pupil.client.token}")
    visitor.question = lambda name: visitor.page.locator(f'[data-question="{name}"]')
    expect(visitor.question("why")).to_be_visible()
    return visitor


def test_a_goal_waits_for_the_run_on_screen_which_a_new_sign_in_finds_again(visit, stack):
    room = Room(stack)
    [pupil] = room.pupils
    pupil.runs("good", **WIDE)
    tablet = page_of(visit, pupil, screen="ipad")
    goal = tablet.question("good")
    expect(tablet.field("architecture.hidden")).to_have_value("32")
    expect(goal).to_contain_text("Attempts left: 3")

    room.teacher.classes.change(room.room.id, paused=True)
    tablet.type("architecture.hidden", "1")
    tablet.button("Train").click()
    expect(tablet.page.get_by_text("Your teacher has paused training")).to_be_visible()
    expect(tablet.page.get_by_text("Your class is paused")).to_be_visible()
    goal.get_by_role("button").click()
    expect(goal).to_contain_text("Waiting for your run")
    room.teacher.classes.change(room.room.id, paused=False)
    expect(goal).to_contain_text("Not correct")
    expect(goal).to_contain_text("hidden units 1;")

    for at in ticks(pupil, "2"):
        tablet.question("even").get_by_role("checkbox").nth(at).check()
    tablet.question("even").get_by_role("button").click()
    expect(tablet.question("even")).to_contain_text("Partly correct · 0.5 of 1")
    tablet.check_screen()
    tablet.ignore_refusals(409)


def test_any_free_setting_has_a_control(visit, stack):
    free = 'free = ["features", "heatmaps.resolution", '
    [pupil] = Room(
        stack,
        source=LESSON.replace('dataset = "xor"', 'dataset = "iris"').replace("free = [", free),
    ).pupils
    tablet = page_of(visit, pupil)
    tablet.page.get_by_role("group", name="Features").get_by_role("checkbox").first.uncheck()
    tablet.type("heatmaps.resolution", "12")
    tablet.button("Train").click()
    expect(tablet.page.locator(".results")).to_be_visible()
    [run] = pupil.client.runs()
    assert run.spec.features == pupil.step("good").experiment.spec["features"][1:]
    assert run.spec.heatmaps.resolution == 12


def test_two_tabs_and_a_marking_teacher_lose_no_text_and_no_mark(visit, stack):
    room = Room(stack)
    [pupil] = room.pupils
    fresh, stale = page_of(visit, pupil), page_of(visit, pupil)
    fresh.field("why").fill("newer text")
    expect(fresh.question("why")).to_contain_text("Saved")
    teacher = visit().open(f"#token={room.teacher.token}")
    teacher.go_to("My classes")
    teacher.open(f"#/classes?assignment={room.id}")
    teacher.page.locator(".overview tbody").get_by_role("button").click()
    teacher.field("points why").fill("0,5")

    stale.field("why").fill("stale text")
    expect(stale.question("why")).to_contain_text("newer text")
    assert room.api.get(room.id, room.seats[0]).questions[-1].answer == "newer text"
    stale.button("Keep the text above").click()
    expect(stale.question("why")).not_to_contain_text("another window")

    teacher.button("Close").click()  # the question whether to lose the mark is answered with no
    form = teacher.page.locator('[data-mark="why"]')
    expect(form).to_contain_text("stale text")
    expect(form).to_contain_text("newer text")
    assert room.api.grades(room.id)[0].points == 0
    teacher.field("points own").fill("1")
    teacher.page.keyboard.press("Escape")
    expect(teacher.page.locator("dialog")).to_have_count(0)
    assert room.api.grades(room.id)[0].points == 1.5
    for visitor in (stale, teacher):
        visitor.ignore_refusals(409)


def test_a_class_shows_its_expiry_and_asks_before_anything_is_lost(visit, stack):
    room = Room(stack)
    room.pupils[0].answer("own", "1")
    room.teacher.classes.change(room.room.id, expires=datetime.now(UTC) + timedelta(days=9))
    teacher, asked = visit().open(f"#token={room.teacher.token}"), []
    teacher.page.on("dialog", lambda question: (asked.append(question.message), question.dismiss()))
    teacher.go_to("My classes")
    teacher.go_to("10b")
    expect(teacher.page.locator(".remark.bar")).to_contain_text("This class is deleted on")
    teacher.button("Settings").click()
    teacher.field("expires").fill("")
    teacher.type("name", "11b")
    expect(teacher.page.get_by_role("heading", name="11b")).to_be_visible()
    assert room.teacher.classes.get(room.room.id).expires is None

    with teacher.page.expect_event("dialog"):
        teacher.field("delete").click()
    teacher.button("Add seats").click()
    teacher.button("OK").click()
    expect(teacher.button("Save slips")).to_be_visible()
    teacher.page.get_by_role("dialog", name="Join slips").get_by_role(
        "button", name="Close"
    ).click()
    expect(teacher.button("Save slips")).to_be_visible()
    assert ("1 grade(s)" in asked[0], "only copy" in asked[1]) == (True, True)
