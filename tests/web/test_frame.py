"""The menu, and where each visitor begins."""

from playwright.sync_api import expect

ROWS = "entries => new Set(entries.map(each => Math.round(each.getBoundingClientRect().top))).size"


def test_a_new_teacher_is_told_what_to_do_and_the_menu_keeps_to_one_row(visit, stack):
    key = stack.client().keys.create("a room with a rather long name")
    teacher = visit(language="de", screen="frame").open(f"#token={key.token}")
    expect(teacher.page.locator(".first-steps li")).to_have_count(3)
    teacher.go_to("Step through")
    expect(teacher.field("more")).to_have_text(teacher.say("Step through"))
    assert teacher.page.locator(".top").bounding_box()["height"] < 60
    teacher.page.set_viewport_size({"width": 390, "height": 844})
    assert teacher.page.locator(".top nav > *").evaluate_all(ROWS) == 1
