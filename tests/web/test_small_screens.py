"""A lesson in little room."""

import pytest
from playwright.sync_api import expect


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
