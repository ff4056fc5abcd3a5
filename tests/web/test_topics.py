import re

from playwright.sync_api import expect


def test_every_topic_draws_its_findings(pupil):
    page = pupil.page
    pupil.go_to("Topics")
    for topic in pupil.client.topics():
        pupil.field("topic").select_option(label=topic.title)
        if topic.route != "kernel-check":
            expect(page.locator(".findings")).to_have_count(0)
            expect(page.get_by_text(topic.description)).to_be_visible()
            pupil.button("Start").click()
        expect(page.locator(".findings .chart").first).to_be_visible()
        assert "NaN" not in page.locator(".findings").inner_html()
        if topic.id in ("lasso", "pca", "kernel"):
            pupil.check_screen()


def test_a_changed_study_survives_a_reload_and_is_in_the_history(pupil):
    page = pupil.page
    pupil.open("#/topics?topic=cross-validation")
    pupil.field("values").fill("1; 2")
    pupil.type("folds", "3")
    pupil.button("Start").click()
    expect(page.locator(".findings tbody tr")).to_have_count(2)
    expect(page).to_have_url(re.compile("show="))
    page.reload()
    expect(page.locator(".findings")).to_contain_text("of 3 runs")
    expect(pupil.field("folds")).to_have_value("3")
    pupil.go_to("Lab")
    pupil.button("My runs").click()
    pupil.button("Open").click()
    expect(page.locator(".findings")).to_contain_text("of 3 runs")


def test_a_kernel_is_built_and_a_matrix_typed(pupil):
    headline = pupil.open("#/topics?topic=kernel").page.locator(".findings h2")
    expect(headline).to_have_text("This is not a kernel.")
    pupil.field("kernel").select_option(label="Sum")
    expect(headline).to_have_text("This is a kernel.")
    pupil.type("kernel 1 factor", "−2")
    expect(headline).to_have_text("This is not a kernel.")
    pupil.field("topic").select_option(label="Check a Gram matrix")
    pupil.field("gram").fill("1 0,5\n0,5 1")
    pupil.field("gram").blur()
    expect(headline).to_contain_text("positive semi-definite")
    pupil.field("gram").fill("1 2 3\n4 5 6")
    pupil.field("gram").blur()
    expect(pupil.page.get_by_role("alert")).to_contain_text("A Gram matrix is square")
    expect(headline).to_have_count(0)
    pupil.ignore_refusals(422)
