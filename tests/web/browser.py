"""Real Chromium, watched for errors and for requests that leave the server."""

import os
import shutil

from axe_playwright_python.sync_playwright import Axe

from fnnlab_shared.i18n import translations

CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
SCREENS = {"ipad": (820, 1180), "ipad-landscape": (1180, 820), "laptop": (1440, 900)}
SCREENS |= {"frame": (627, 520), "phone": (390, 750)}  # the first is that of Moodle
UNDER_MORE = ("Drawing", "Softmax", "By hand", "Step through", "Topics", "Bandits")
STICKING_OUT = "document.documentElement.scrollWidth - innerWidth"


def launch(playwright, *more):
    return playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, *more])


class Visitor:
    def __init__(self, browser, url, screen="laptop", language="en", scheme="light"):
        width, height = SCREENS[screen]
        self.context = browser.new_context(
            viewport={"width": width, "height": height},
            locale=language,
            color_scheme=scheme,
            has_touch=screen != "laptop",
        )
        self.url, self.language, self.page = url, language, self.context.new_page()
        self.errors, self.requests = [], []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        self.page.on("request", lambda request: self.requests.append(request.url))

    def say(self, english):
        return translations(self.language, "web").get(english, english)

    def open(self, fragment=""):
        self.page.goto(f"{self.url}/{fragment}")
        return self

    def button(self, english):
        return self.page.get_by_role("button", name=self.say(english)).first

    def go_to(self, english):
        if english in UNDER_MORE:
            self.field("more").click()
        self.page.get_by_role("link", name=self.say(english)).first.click()

    def field(self, name):
        return self.page.locator(f'[name="{name}"]')

    def type(self, name, text):
        self.field(name).fill(text)
        self.field(name).press("Enter")

    def ignore_refusals(self, status):
        """Chromium logs every 4xx reply as an error, even one that the page is meant to get."""
        self.errors[:] = [error for error in self.errors if str(status) not in error]

    def check_screen(self):
        """No serious accessibility finding, and nothing wider than the window."""
        findings = Axe().run(self.page).response["violations"]
        serious = [each for each in findings if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
        assert self.page.evaluate(STICKING_OUT) <= 0
