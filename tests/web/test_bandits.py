"""The lesson on bandits on a tablet, answered from what the page shows."""

import re

from playwright.sync_api import expect


def answer(pupil, question, text):
    pupil.type(question, text)
    expect(pupil.page.locator(f'[data-question="{question}"]')).to_contain_text("✓")


def test_a_pupil_plays_by_hand_runs_greedy_and_reaches_the_projector(visit, stack, client):
    room, [seat] = stack.seats(1)
    made = client.assignments.create(room.id, "bandits").id
    pupil = visit(screen="ipad", language="de").open(f"#token={seat.token}")
    page, tap = pupil.page, "(arm, times) => { while (times--) arm.click(); }"
    expect(page.locator(".machine")).to_have_count(4)
    pupil.field("arm 0").evaluate(tap, 20)  # far quicker than the replies
    expect(page.locator(".stage h2")).to_contain_text("übrig: 30")
    page.reload()
    expect(page.locator(".stage h2")).to_contain_text("übrig: 30")
    pupil.field("arm 2").evaluate(tap, 35)
    headline = page.locator(".findings h2").inner_text()
    assert next(seat.games()).state.pulls == [20, 0, 30, 0]
    answer(pupil, "own-regret", re.search(r"\d+,\d+", headline)[0])
    pupil.check_screen()

    page.get_by_role("link", name="3", exact=True).click()
    expect(pupil.field("arms")).to_be_disabled()
    pupil.button("Start").click()
    answer(pupil, "stuck", page.locator(".findings td", has_text="%").inner_text())

    teacher = visit().open(f"#token={client.token}")
    teacher.button("admin").wait_for()
    teacher.open(f"#/classes?assignment={made}&projector=1")
    expect(teacher.page.locator(".projector")).to_contain_text("After 1 game")
