import numpy as np
from playwright.sync_api import expect

from tests.drawn import SHAPES, Drawn, shape


def touch(visitor, strokes, lift="touchEnd"):
    """With a finger, as the browser itself gets it."""
    pad = visitor.page.locator(".pad").first
    pad.scroll_into_view_if_needed()
    box, device = pad.bounding_box(), visitor.context.new_cdp_session(visitor.page)
    for stroke in strokes:
        for at, (x, y) in enumerate(np.array(stroke) * box["width"] / 200):
            kind, points = (
                "touchMove" if at else "touchStart",
                [{"x": box["x"] + x, "y": box["y"] + y}],
            )
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        device.send("Input.dispatchTouchEvent", {"type": lift, "touchPoints": []})


def strokes_beside_a_pen(visitor):
    """A hand comes down on the pad, and a pen draws while it rests there."""
    box = visitor.page.locator(".pad").bounding_box()
    send = visitor.context.new_cdp_session(visitor.page).send
    hand = {"x": box["x"] + 150, "y": box["y"] + 150}
    send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [hand]})
    for kind, down in (("mousePressed", 20), ("mouseMoved", 90), ("mouseReleased", 90)):
        pen = {"x": box["x"] + 40, "y": box["y"] + down, "button": "left", "pointerType": "pen"}
        send("Input.dispatchMouseEvent", {"type": kind, **pen})
    send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    return [
        line.count(",") > 2
        for line in visitor.page.locator(".pad path").get_attribute("d").split("M")[1:]
    ]


def test_a_class_draws_trains_and_erases(stack, visit):
    drawn = Drawn(stack, seats=5)
    [seat] = drawn.teacher.seats.add(drawn.room.id, 1)
    pupil = visit(screen="phone", language="de").open(f"#token={seat.token}")
    teacher = visit(scheme="dark").open(f"#token={drawn.teacher.token}")
    teacher.go_to("My classes")
    teacher.go_to("10b")
    teacher.go_to("Shapes")
    pupil.go_to("Drawing")
    for label in SHAPES:
        expect(pupil.page.locator(".prompt b")).to_have_text(label)
        touch(pupil, [[(20, 180), (20, 20)]], lift="touchCancel")
        touch(pupil, [*shape(label, 7), [(180, 180), (180, 20)]])
        pupil.button("Undo").click()
        pupil.button("Done, next").click()
    expect(teacher.page.locator(".sheet .tile")).to_have_count(18)
    kept = drawn.api.drawings(drawn.id, seat_id=seat.id)
    assert {each.label: len(each.strokes) for each in kept} == {
        k: len(v) for k, v in SHAPES.items()
    }
    assert seat.pseudonym not in teacher.page.content()
    pupil.check_screen()
    teacher.check_screen()

    teacher.button("Make a dataset").click()
    pupil.page.get_by_role("link", name="Shapes (18)").click()
    pupil.button("Train").click()
    expect(pupil.page.locator(".column")).to_have_attribute("data-epoch", "250")
    touch(pupil, shape("cross", 8))
    expect(pupil.page.locator(".answer")).to_contain_text("Gelesen als cross")
    pupil.button("Clear").click()
    assert strokes_beside_a_pen(pupil) == [True]  # a line, and no dot from the hand
    pupil.page.get_by_text(pupil.say("Weights as pictures")).click()
    onward = pupil.button("Next units").element_handle()
    pupil.page.get_by_role("slider").first.press("Home")
    expect(pupil.page.locator(".column")).to_have_attribute("data-epoch", "0")
    onward.click()
    expect(pupil.page.locator(".reader .findings").first).to_contain_text("25 bis 48 von 192")
    pupil.check_screen()
    pupil.go_to("Drawing")

    asked = []
    teacher.page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    teacher.page.locator(".sheet .tile").first.click()
    expect(teacher.page.get_by_role("link", name="Shapes (17)")).to_be_visible()
    assert f"1 run(s) trained on it ({seat.pseudonym}: 1)" in asked[1]
    teacher.ignore_refusals(409)
    pupil.ignore_refusals(404)
