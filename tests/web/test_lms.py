"""The whole LTI flow in a frame of another site, with third-party cookies blocked."""

import pytest
from playwright.sync_api import expect

from tests.harness import QUICK, eventually
from tests.lms.launching import Login, register
from tests.lms.platform import Platform
from tests.web.browser import Visitor, launch

KEEPS_A_COOKIE = "(document.cookie = 'a=1; SameSite=None; Secure') && document.cookie !== ''"
HAS_STORAGE = "() => { try { return Boolean(sessionStorage) } catch { return false } }"
STORAGE_IS_LOST_IN_FRAMES = "if (self !== top) sessionStorage.clear()"
SWITCH_WHILE_THE_ADDRESS_LAGS = """async () => {
    (await import("./static/lib/route.js")).remember("lessons", {});
    document.querySelector("button[lang=de]").click();
}"""


@pytest.fixture(scope="module")
def as_shipped(browser):
    """Playwright switches partitioned storage off, so that its frames have no storage at all."""
    return launch(browser.playwright, "--disable-features=Translate")


@pytest.fixture
def lms(request, browser, as_shipped, stack):
    with Platform() as platform:
        platform.has_storage = getattr(request, "param", True)
        chosen = as_shipped if platform.has_storage else browser
        platform.browser = visitor = Visitor(chosen, stack.url, screen="ipad-landscape")
        yield platform
        visitor.context.close()
    assert (platform.faults, visitor.errors) == ([], [])


def opened(lms, url):
    lms.browser.page.goto(url)
    return lms.browser.page.frame_locator("iframe")


@pytest.mark.parametrize("lms", [True, False], ids=["storage", "no storage"], indirect=True)
def test_from_registration_to_the_gradebook(stack, client, lms):
    page, invitation = lms.browser.page, client.platforms.invite("School").url
    page.goto(f"{lms.url}/frame")
    page.locator("iframe").evaluate(
        "(frame, url) => frame.src = url", lms.registration_url(invitation)
    )
    expect(page).to_have_title("org.imsglobal.lti.close")

    tool = opened(lms, lms.course_url("1"))
    tool.locator("form", has_text="Reading digits").get_by_role("button").click()
    expect(tool.get_by_role("heading", name="Added Reading digits")).to_be_visible()
    [link] = lms.links.values()

    tool = opened(lms, lms.course_url("11", link, locale="de-DE"))
    question = tool.locator('[data-question="count"]')
    question.get_by_role("textbox").fill("650")
    expect(tool.locator("html")).to_have_attribute("lang", "de")
    assert not page.frame("tool").evaluate(KEEPS_A_COOKIE)
    assert page.frame("tool").evaluate(HAS_STORAGE) == lms.has_storage
    tool.get_by_role("button", name="English").click()
    expect(tool.locator("html")).to_have_attribute("lang", "en")
    question.get_by_role("textbox").fill("650")
    question.get_by_role("button", name="Check").click()
    score = eventually(lambda: link.scores)["11"]
    assert (score["scoreGiven"], score["scoreMaximum"]) == (1, link.maximum)

    tool = opened(lms, lms.course_url("1", link))
    expect(tool.get_by_role("heading", name="Gradebook: 1 delivered")).to_be_visible()
    expect(tool.get_by_role("link", name="Course <b>7</b>")).to_be_visible()
    expect(tool.get_by_role("cell", name="not started")).to_have_count(5)
    lms.outage = lambda: ("", 503)
    tool.get_by_role("button", name=score["comment"], exact=True).click()
    tool.locator('[name="points count"]').fill("0,5")
    tool.locator('[data-mark="count"]').get_by_role("button", name="Save mark").click()
    tool.get_by_role("button", name="Close").click()
    expect(tool.locator(".gradebook")).to_contain_text("0 delivered, 1 retrying")
    expect(tool.locator(".gradebook")).to_contain_text("answered with status 503")
    lms.outage = None
    tool.get_by_role("button", name="Try again now").click()
    eventually(lambda: link.scores["11"]["scoreGiven"] == 0.5)

    other_tab = lms.browser.context.new_page()
    other_tab.goto(stack.url)
    expect(other_tab.get_by_role("button", name="Join")).to_be_visible()


@pytest.mark.parametrize("lms", [False], ids=["no storage"], indirect=True)
def test_a_slow_change_of_language_signs_nobody_out(stack, lms):
    register(stack, lms)
    page, tool = lms.browser.page, opened(lms, lms.course_url("11", lms.add_link("digits")))
    expect(tool.get_by_role("heading", name="Reading digits")).to_be_visible()
    page.route("**/?language=de", lambda route: page.wait_for_timeout(700) or route.continue_())
    page.frame("tool").evaluate(SWITCH_WHILE_THE_ADDRESS_LAGS)
    expect(tool.locator("html")).to_have_attribute("lang", "de")
    expect(tool.locator('[data-question="count"]')).to_be_visible()
    assert page.frame("tool").evaluate("history.state") is None


def test_a_frame_that_loses_its_storage_offers_a_new_window(stack, lms):
    register(stack, lms)
    lms.browser.context.add_init_script(STORAGE_IS_LOST_IN_FRAMES)
    tool = opened(lms, lms.course_url("11", lms.add_link("digits")))
    with lms.browser.context.expect_page() as window:
        tool.get_by_role("link", name="new window").click()
    expect(window.value.get_by_role("heading", name="Reading digits")).to_be_visible()


def test_canvas_is_asked_for_a_new_login_and_not_sent_the_old_one(stack, lms):
    register(stack, lms)
    lms.family = "canvas"
    lms.browser.context.add_init_script(STORAGE_IS_LOST_IN_FRAMES)
    tool = opened(lms, lms.course_url("11", lms.add_link("digits")))
    tool.get_by_role("link", name="new window").click()
    expect(lms.browser.page).to_have_title("requestFullWindowLaunch")
    assert lms.asked.count("_auth") == 1


def test_a_launch_that_another_browser_began_signs_nobody_in(stack, lms):
    register(stack, lms)
    lms.browser.page.goto(Login(stack, lms, "11", lms.add_link("digits")).step["onward"])
    expect(lms.browser.page.get_by_text("not begun in this window")).to_be_visible()
    lms.browser.check_screen()


def test_a_plugins_page_shows_links_and_calls_the_api_once_its_origin_is_registered(
    stack, client, lms
):
    key, page = client.keys.create("plugin", "integration"), lms.browser.page
    plugin = stack.client(key.token)
    [seat], run = plugin.classes.create("10b", ["a"]).seats, plugin.train(QUICK)
    call = """([url, token]) => fetch(url, {headers: {Authorization: `Bearer ${token}`}})
        .then((reply) => reply.status, () => "blocked")"""

    def show(url):
        page.goto(f"{lms.url}/frame")
        page.locator("iframe").evaluate("(frame, url) => frame.src = url", url)
        return page.frame_locator("iframe")

    link = plugin.seats.sign_in_link(seat.id).url
    show(link)
    assert page.evaluate(call, [f"{stack.url}/api/v1/me", key.token]) == "blocked"
    eventually(lambda: page.wait_for_timeout(20) or "frame-ancestors" in str(lms.browser.errors))
    client.keys.change(key.id, origins=[lms.url])
    lms.browser.errors.clear()
    expect(show(link).get_by_role("button", name=seat.pseudonym)).to_be_visible()
    assert page.evaluate(call, [f"{stack.url}/api/v1/me", key.token]) == 200
    expect(show(run.embed_link("report").url).get_by_role("img").first).to_be_visible()
    width = (
        "async (src) => { const i = new Image(); i.src = src; await i.decode(); return i.width }"
    )
    assert page.evaluate(width, run.embed_link().url) > 100
