"""The core lesson, as a pupil walks it."""

import re

import pytest
from playwright.sync_api import expect

# The colour in each of a run's two canvases, at a place on the map from 0 to 1.
COLOURS_AT = """([run, x, y]) =>
    [...document.querySelectorAll(`.column.run-${run} canvas`)].map((c) =>
    [...c.getContext("2d").getImageData(x * c.width, (1 - y) * c.height, 1, 1).data].slice(0, 3))"""


@pytest.mark.parametrize(
    ("screen", "language", "scheme"),
    [
        ("ipad", "de", "light"),
        ("ipad-landscape", "en", "dark"),
    ],
)
def test_the_core_lesson(visit, stack, lesson, screen, language, scheme):
    classroom, _ = stack.seats(1)
    pupil = visit(screen=screen, language=language, scheme=scheme).open()
    page, first = pupil.page, lesson.runs[0].summary.first_perfect_epoch
    expect(page.locator("html")).to_have_attribute("lang", language)
    page.get_by_label(pupil.say("Code")).fill(classroom.join_code.lower())
    pupil.check_screen()
    pupil.button("Join").click()

    expect(pupil.field("training.learning_rate")).to_have_value(
        {"en": "0.5", "de": "0,5"}[language]
    )
    for fold in page.locator(".folds summary").all():
        fold.click()
    pupil.check_screen()
    page.get_by_role("button", name=pupil.say("Compare"), exact=True).click()
    expect(page.get_by_role("heading", name=re.compile(f"CCE .* {first}"))).to_be_visible()
    pupil.button("First 100%").click()
    for column in page.locator(".column").all():
        expect(column).to_have_attribute("data-epoch", str(first))
    expect(page.locator(".standing").first).to_contain_text("100")
    pupil.check_screen()

    # The page paints what the API says: the class at the middle of each island.
    for position, run in enumerate(lesson):
        argmax = run.heatmap(first).argmax
        for x, y in ((25, 72), (76, 24), (22, 22), (50, 90)):
            ink = [(0, 114, 178), (230, 159, 0), (204, 121, 167)][argmax[y, x]]
            for painted in page.evaluate(COLOURS_AT, [position, (x + 0.5) / 100, (y + 0.5) / 100]):
                assert painted == pytest.approx(ink, abs=12)

    asked = len(pupil.requests)
    slider = page.get_by_role("slider")
    slider.press("Home")
    for _ in range(12):
        slider.press("ArrowRight")
    expect(page.locator(".column").first).to_have_attribute(
        "data-epoch", str(lesson.runs[0].frames()[12])
    )
    assert pupil.requests[asked:] == []

    pupil.button("Network").click()
    expect(page.locator(".network button")).to_have_count(128)
    page.locator(".network button").first.click()
    pupil.check_screen()
    pupil.button("Gradients").click()
    expect(page.locator(".details .chart")).to_have_count(3)
    pupil.button("Rows").click()
    expect(page.locator(".details tbody tr")).to_have_count(30)
    pupil.check_screen()

    pupil.go_to("Softmax")
    expect(page.locator(".bars").first).to_contain_text({"en": "0.5761", "de": "0,5761"}[language])
    pupil.button("Sure and wrong").click()
    expect(page.locator(".bars").nth(3)).to_contain_text(re.compile(r"0[.,]00017"))
    pupil.check_screen()
    for view, sign in (("By hand", ".handle"), ("Step through", "math")):
        pupil.go_to(view)
        expect(page.locator(sign).first).to_be_visible()
        pupil.check_screen()

    pupil.go_to("Lab")
    page.reload()
    expect(page.get_by_role("heading", name=re.compile(f"CCE .* {first}"))).to_be_visible()
