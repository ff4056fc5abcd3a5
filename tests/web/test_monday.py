"""A teacher and three pupils go through the first lesson, all in the browser."""

import csv
import re

from playwright.sync_api import expect

from tests.answers import layers
from tests.pupils import Pupil, seed_next_assignment


def downloaded(visitor, label):
    with visitor.page.expect_download() as download:
        visitor.button(label).click()
    return download.value.path().read_text("utf-8-sig")


def answer(visitor, name, given, verdict):
    form = visitor.page.locator(f'[data-question="{name}"]')
    if isinstance(given, int):
        form.get_by_role("radio").nth(given).check()
    elif given is not None:
        form.get_by_role("textbox").fill(given)
    if verdict != "Saved":
        form.get_by_role("button").click()
    expect(form).to_contain_text(visitor.say(verdict))


def go_to_step(visitor, position):
    visitor.page.locator("main nav a").nth(position).click()
    expect(visitor.page.locator(".lesson h2").first).to_contain_text(f"{position + 1}. ")


def work_through(visitor, pupil, wrong=()):
    """`pupil` works the answers out. It trains only after the page has, and nothing else."""
    for position, step in enumerate(pupil.sheet.steps):
        go_to_step(visitor, position)
        if step.view == "lab":
            expect(visitor.field("seed")).to_be_enabled(enabled="seed" in step.experiment.free)
            if step.experiment.free:
                visitor.type("architecture.hidden", "20")
                visitor.type("training.learning_rate", "0,03")
                visitor.type("training.epochs", "3000")
            visitor.page.locator(".stage button.primary").first.click()
            expect(visitor.page.locator(".results h2").first).to_contain_text("CCE")
        for question in (each for each in pupil.sheet.questions if each.step == position):
            if question.id in wrong:
                answer(visitor, question.id, wrong[question.id], "Not correct")
            else:
                given = None if question.kind == "goal" else pupil.right(question.id)
                answer(
                    visitor, question.id, given, "Saved" if question.kind == "text" else "Correct"
                )


def test_mondays_lesson(visit, stack):
    teacher = visit().open(f"#token={stack.client().keys.create('teacher').token}")
    page = teacher.page
    page.on("dialog", lambda question: question.accept())
    teacher.go_to("My classes")
    teacher.button("New class").click()
    teacher.field("name").fill("10b <b>")
    teacher.type("seats", "3")
    tokens = re.findall(
        r"\b(?:[0-9A-Z]{4,5}-){3,4}[0-9A-Z]{4,5}\b", downloaded(teacher, "Save slips")
    )
    teacher.button("Close").click()
    teacher.check_screen()
    seed_next_assignment(page)
    teacher.button("Assign a lesson").click()
    teacher.button("OK").click()
    teacher.button("Rehearse").click()
    expect(page.get_by_text("Every variant can be answered.")).to_be_visible()
    assignment = re.search(r"assignment=([\w-]+)", page.url)[1]

    pupils = [Pupil(stack.client(token), assignment) for token in tokens]
    good, careless, late = (
        visit(screen=screen, language=language).open(f"#token={token}")
        for token, screen, language in zip(
            tokens, ("ipad-landscape", "ipad", "laptop"), ("en", "de", "en"), strict=True
        )
    )
    work_through(good, pupils[0])
    work_through(careless, pupils[1], wrong={"largest": "1"})
    work_through(late, pupils[2], wrong={"largest": "1", "cce": "5"})
    careless.check_screen()
    go_to_step(late, 3)
    answer(late, "cce", "6", "Attempts left: 1")
    late.type("cce", "7")
    go_to_step(good, 2)
    good.page.reload()
    expect(good.field("why-falling")).to_have_value(pupils[0].right("why-falling"))
    expect(good.page.locator(".solution")).to_have_count(0)

    rows = page.locator(".overview tbody tr")
    expect(rows.nth(2)).to_contain_text("stuck")
    expect(page.locator(".overview .history li").first).to_contain_text(
        re.compile("2 ×.*largest probability.*exactly 1", re.DOTALL)
    )
    teacher.check_screen()
    rows.nth(1).get_by_role("button").click()
    expect(page.locator("dialog textarea").first).to_have_value(re.compile("<b>the</b>"))
    for name, points in (("why-falling", "1,5"), ("largest", "1")):
        teacher.field(f"points {name}").fill(points)
        teacher.type(f"comment {name}", "Fair")
        expect(page.locator(f'[data-mark="{name}"]')).to_contain_text("Marked")
    teacher.check_screen()
    teacher.button("Close").click()
    automatic = sum(q.most_points for q in pupils[0].sheet.questions if q.kind != "text")
    _, *grades = csv.reader(downloaded(teacher, "Grades").splitlines())
    assert [float(row[2]) for row in grades] == [automatic, automatic + 1.5, automatic - 2]

    teacher.button("Release solutions").click()
    expect(teacher.button("Withhold solutions")).to_be_visible()
    good.page.reload()
    expect(good.page.locator(".solution")).to_have_count(1)
    teacher.go_to("Projector")
    expect(page.locator(".projector h2")).to_contain_text(re.compile(r"CCE first in \d of 3"))
    expect(page.locator(".wall canvas[width='100']")).to_have_count(6)
    teacher.button("Full screen").click()
    expect(page.locator(".projector:fullscreen")).to_be_visible()
    assert not any(row[0] in page.inner_text("main") for row in grades)


def test_a_network_set_by_hand_is_the_answer(visit, stack):
    classroom, [seat] = stack.seats(1)
    assignment = stack.client().assignments.create(classroom.id, "regions-by-hand", seed=1).id
    pupil = visit().open(f"#token={seat.token}")
    expect(pupil.page.locator(".handle").first).to_be_visible()
    answer(pupil, "separate", None, "Not correct")
    for name, value in (("w1", "2"), ("w2", "2"), ("b", "0")):
        pupil.type(f"Unit 1, {name}", value)
    answer(pupil, "separate", None, "✓ Correct")
    assert seat.assignments.get(assignment).questions[0].checked == layers([[2, 2]], [0], -0.5)
    pupil.check_screen()
