import re

import pytest
import requests
from playwright.sync_api import expect

from tests.harness import Stack

HTML = '<img src=x onerror="window.hacked=1">'


def tap(element, x, y):
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    element.page.mouse.click(box["x"] + x * box["width"], box["y"] + y * box["height"])


def train(pupil):
    pupil.page.get_by_role("button", name="Train", exact=True).click()
    expect(pupil.page.locator(".standing")).to_contain_text(re.compile("^(Epoch|Diverged)"))


def test_the_page_forbids_other_servers_and_its_language_can_be_switched(pupil, stack):
    policy = requests.get(stack.url).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert not re.search(r"http|\*|unsafe", policy.partition("frame-ancestors")[0])
    pupil.button("Deutsch").click()
    expect(pupil.page.locator("html")).to_have_attribute("lang", "de")
    pupil.type("training.learning_rate", "-0,5")
    expect(pupil.page.get_by_role("alert").first).to_have_text(
        "Lernrate: Das muss größer als 0 sein."
    )
    pupil.ignore_refusals(422)


def test_a_rate_typed_with_a_comma_counts_and_divergence_is_explained(pupil):
    pupil.field("training.learning_rate").fill("100,5")
    train(pupil)
    expect(pupil.page.locator(".remark")).to_contain_text("Lower the learning rate from 100.5")


def test_labels_that_are_html_stay_text(pupil):
    rows = "".join(f"{n},5;{n % 7};{HTML if n % 2 else '<b>b</b>'}\n" for n in range(40))
    content = f"Titel;;\n<i>x</i>;y;<u>Art</u>\n{rows}".encode()
    page = pupil.page
    pupil.button("Upload").click()
    page.locator("[type=file]").set_input_files(
        {"name": "<s>.csv", "mimeType": "text/csv", "buffer": content}
    )
    expect(page.get_by_role("dialog")).to_contain_text("Skipped row(s) 1")
    pupil.check_screen()
    pupil.button("Use this table").click()
    expect(page.get_by_role("heading", name="<s>.csv")).to_be_visible()
    train(pupil)
    for tab in ("Confusion matrix", "Rows"):
        pupil.button(tab).click()
        expect(page.locator(".details")).to_contain_text(HTML)
    page.locator(".details tbody button").first.click()
    expect(page.locator(".logits")).to_contain_text(HTML)
    assert page.evaluate(
        "[window.hacked, document.querySelectorAll('main :is(img, i, u, s)').length]"
    ) == [None, 0]


def test_drawn_points_train_and_travel_in_a_link_that_holds_no_token(pupil, visit, stack):
    page = pupil.page
    pupil.button("Draw").click()
    for name, x in (("A", 0.3), ("B", 0.8)):
        page.get_by_role("radio", name=name).check()
        for y in (0.2, 0.4, 0.7):
            tap(page.locator("dialog .plane"), x, y)
    pupil.check_screen()
    pupil.button("Use these points").click()
    expect(page.get_by_role("heading", name="Drawn points")).to_be_visible()
    pupil.type("seed", "7")
    train(pupil)
    pupil.button("Share").click()
    link = page.locator("dialog input").input_value()
    assert pupil.client.token not in link + page.url

    _, [other] = stack.seats(1)
    friend = visit().open("#" + link.split("#")[1])
    friend.page.get_by_label("Code").fill(other.token)
    friend.button("Join").click()
    expect(friend.field("seed")).to_have_value("7")
    train(friend)
    assert next(other.runs()).summary == next(pupil.client.runs()).summary
    friend.ignore_refusals(404)


def test_tapping_a_point_opens_its_logits(pupil):
    train(pupil)
    expect(pupil.page.locator(".standing")).to_contain_text("Epoch 1000")
    run = next(pupil.client.runs())
    heatmap, row = run.heatmap(), run.rows(row=5).rows[0]
    x, y = (
        (v - axis[0]) / (axis[-1] - axis[0])
        for v, axis in zip(row.inputs, (heatmap.x, heatmap.y), strict=True)
    )
    tap(pupil.page.locator(".column canvas").first, 0.005 + 0.99 * x, 0.995 - 0.99 * y)
    expect(pupil.page.locator(".remark")).to_contain_text("row 5")
    shown = [float(pupil.field(f"z{at}").input_value().replace("−", "-")) for at in range(3)]
    assert shown == pytest.approx(row.logits, abs=1e-3)


def test_any_setting_can_be_compared_reopened_and_downloaded(pupil):
    page = pupil.page
    pupil.field("dataset").select_option(label="Wave")
    expect(page.get_by_role("heading", name="Wave")).to_be_visible()
    page.get_by_text("What to compare").click()
    pupil.field("vary").select_option(label="Degree")
    expect(pupil.field("value 1")).to_have_value("3")
    pupil.type("value 1", "5")
    pupil.button("Compare").click()
    expect(page.locator(".fit")).to_have_count(2)
    pupil.field("dataset").select_option(label="Moons")
    expect(page.locator(".fit")).to_have_count(0)

    pupil.button("My runs").click()
    pupil.button("Open").click()
    expect(page.locator(".column h3")).to_have_text(["Degree: 1", "Degree: 5"])
    expect(page.locator(".column").last).to_have_attribute("data-epoch", "600")
    pupil.button("Downloads").click()
    with page.expect_download() as download:
        pupil.button("Metrics (CSV)").click()
    assert download.value.path().read_text().startswith("epoch,train_loss")


STROKES = {
    "1": [(0.5, 0.1), (0.5, 0.9)],
    "0": [
        (0.5, 0.1),
        (0.3, 0.25),
        (0.27, 0.6),
        (0.4, 0.9),
        (0.6, 0.9),
        (0.73, 0.55),
        (0.68, 0.22),
        (0.5, 0.1),
    ],
    "2": [(0.25, 0.25), (0.45, 0.1), (0.68, 0.25), (0.55, 0.55), (0.25, 0.88), (0.8, 0.88)],
    "3": [(0.28, 0.15), (0.65, 0.15), (0.45, 0.48), (0.72, 0.62), (0.62, 0.88), (0.28, 0.86)],
    "7": [(0.22, 0.12), (0.75, 0.12), (0.42, 0.9)],
}


def test_a_drawn_digit_is_read(pupil):
    page = pupil.page
    pupil.field("dataset").select_option(label="Handwritten digits")
    expect(page.get_by_role("heading", name="Handwritten digits")).to_be_visible()
    train(pupil)
    expect(page.locator(".column")).to_contain_text("Misread")
    pupil.check_screen()
    for digit, stroke in STROKES.items():
        page.locator(".pad").scroll_into_view_if_needed()
        box = page.locator(".pad").bounding_box()
        for index, (x, y) in enumerate(stroke):
            page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
            if index == 0:
                page.mouse.down()
        page.mouse.up()
        expect(page.locator(".column .bars figcaption")).to_contain_text(f"Read as {digit}")
        pupil.button("Clear").click()


def test_lines_are_dragged_by_hand_and_only_a_smooth_network_trains(pupil):
    page = pupil.page
    pupil.go_to("By hand")
    score, bias = page.get_by_role("heading", name="right"), pupil.field("Unit 1, b")
    before = score.text_content()
    page.locator(".handle").first.drag_to(
        page.locator(".plane"), target_position={"x": 250, "y": 330}
    )
    expect(score).not_to_have_text(before)
    dragged = bias.input_value()
    page.locator(".handle").first.press("ArrowLeft")
    expect(bias).not_to_have_value(dragged)
    pupil.type("Unit 1, b", "1,25")
    pupil.button("Train from here").click()
    expect(page.get_by_role("alert")).to_contain_text("no slope")
    pupil.field("activation").select_option(label="Sigmoid")
    pupil.button("Train from here").click()
    expect(page.locator(".standing")).to_contain_text("Epoch 300")
    assert next(pupil.client.runs()).weights(0).layers[0].bias[0] == 1.25
    pupil.ignore_refusals(422)


def test_stepping_through_shows_the_apis_numbers_and_goes_on(pupil):
    pupil.go_to("Step through")
    trace = pupil.client.trace(
        "xor",
        row=1,
        architecture={"hidden": [2], "activation": "tanh"},
        training={"optimizer": "sgd", "learning_rate": 0.5},
    )
    expect(pupil.page.locator(".readout")).to_have_text("Stage 1 of 13")
    for _ in range(12):
        pupil.button("Next").click()
    expect(pupil.page.locator("math")).to_contain_text(f"{trace.loss:.4g}→{trace.loss_after:.4g}")
    pupil.button("Go on with the next row").click()
    expect(pupil.field("row")).to_have_value("2")


def test_a_run_is_picked_up_after_a_lost_connection_and_a_restart(visit, tmp_path):
    with Stack(tmp_path) as stack:
        teacher = visit(stack).open("#" + stack.link.split("#")[1])
        page = teacher.page
        expect(teacher.button("admin")).to_be_visible()
        teacher.open("#/lab?dataset=ce-vs-mse&training.epochs=40000")
        expect(teacher.field("training.epochs")).to_have_value("40000")
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.locator(".standing")).to_contain_text("Training… · Epoch")
        stack.stop()
        expect(page.locator(".offline")).to_be_visible()
        stack.start()
        expect(page.locator(".standing")).to_contain_text(re.compile("^Epoch 40000"))
        expect(page.locator(".offline")).to_be_hidden()

        teacher.button("admin").click()
        teacher.button("Sign out").click()
        expect(teacher.button("Join")).to_be_visible()
        assert page.evaluate("localStorage.length") == 0
        assert stack.redis.keys("fnnlab:session:*") == []
        page.close()  # it may still be loading its icon when the server stops
        teacher.ignore_refusals("net::ERR")


def test_the_form_names_what_a_comparison_of_losses_uses_in_its_place(pupil):
    pupil.open("#/lab?dataset=iris")
    expect(pupil.field("training.learning_rate")).to_have_value("0.03")
    pupil.button("Compare").click()
    expect(pupil.page.locator(".settings")).to_contain_text("Momentum · Learning rate: 0.3")
    pupil.button("Network").click()
    unit = pupil.page.locator(".network button").first.element_handle()
    pupil.page.get_by_role("slider").press("Home")
    with pupil.page.expect_response(re.compile("units.bin")):
        pupil.page.get_by_role("slider").press("ArrowRight")
    unit.click()  # it is still the same button
    expect(pupil.page.locator(".details")).to_contain_text("Weights in")
