"""A teacher's own table, from the first look to a judged result."""

from playwright.sync_api import expect

from tests.service.test_judging import SOUND


def test_columns_are_seen_and_changed_before_training_and_the_result_is_judged(pupil):
    frame = SOUND.assign(ID=range(300), room=[1, 2, -1] * 100, last=SOUND.c * 2)
    page, file = pupil.page, {"name": "own.csv", "mimeType": "text/csv"}
    pupil.button("Upload").click()
    page.locator("[type=file]").set_input_files(file | {"buffer": frame.to_csv().encode()})
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("[name=target]")).to_have_value("last")
    expect(dialog.locator("[name='role ID']")).to_have_value("Left out")
    dialog.locator("[name=target]").select_option("kind")
    expect(dialog.locator("[name='role last']")).to_have_value("Feature")
    dialog.locator("[name='role last']").select_option("Left out")
    dialog.locator("[name='kind room']").select_option("Category")
    dialog.get_by_text("How the file is read").click()
    dialog.locator("[name=missing_values]").fill("-1")
    dialog.locator("[name=missing_values]").press("Tab")
    expect(dialog).to_contain_text("Only 200 of 300 rows are complete")
    expect(dialog.locator(".column-roles tr", has_text="room")).to_contain_text("1001, 2")
    pupil.check_screen()
    pupil.button("Use this table").click()

    expect(page.locator(".settings [name=target]")).to_have_value("kind")
    expect(page.locator(".settings [name=target]")).to_be_visible()
    expect(page.locator(".data [name='role last']")).to_have_value("Left out")
    page.locator(".data [name='role d']").select_option("Left out")
    expect(page.locator(".settings [name='feature d']")).not_to_be_checked()
    pupil.button("Train").click()
    expect(page.locator(".yardsticks")).to_contain_text("Always guessing gives")
    expect(page.locator(".results h2")).to_have_text("own.csv · Target: kind")
    expect(page.locator(".standing")).to_contain_text("· Test: ")
    expect(page.locator(".details")).to_contain_text("Recall")
    pupil.button("What matters").click()
    expect(page.locator(".importance li > span")).to_contain_text(["a", "b"])
    expect(page.locator(".importance li")).to_have_count(4)
    pupil.check_screen()
    pupil.button("A new row").click()
    page.locator("[name='new a']").fill("50")
    pupil.button("Predict").click()
    expect(page.locator(".details")).to_contain_text("'a' is far outside the training range")
    pupil.button("Compare").click()
    expect(page.locator(".results")).to_contain_text("With Adam")
