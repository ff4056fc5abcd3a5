"""Chromium and Safari's engine (WebKitGTK, on a virtual screen), driven alike by W3C WebDriver."""

import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

import requests

from fnnlab_shared.i18n import translations
from tests.harness import eventually, free_port
from tests.web.browser import CHROMIUM, QUIET

DRIVERS = {"chromium": shutil.which("chromedriver"), "webkit": shutil.which("WebKitWebDriver")}
ENTER, HOME, END = "\ue007", "\ue011", "\ue010"  # in WebDriver's codes
# Both events count, since the page's faults mostly end a promise.
WATCH = """['error', 'unhandledrejection'].forEach(name => addEventListener(name, event =>
    sessionStorage.setItem('error', event.message ?? event.reason)))"""


@contextmanager
def window_of(engine):
    port = free_port()
    screen = ["xvfb-run", "-a", "-s", "-screen 0 1400x1300x24"] * (engine == "webkit")
    flags = ["--headless", *QUIET, *["--no-sandbox"] * (os.geteuid() == 0)]
    options = {"goog:chromeOptions": {"binary": CHROMIUM, "args": flags}}
    command = [*screen, DRIVERS[engine], f"--port={port}"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, start_new_session=True, **quiet)
    try:
        yield Window(f"http://127.0.0.1:{port}", options if engine == "chromium" else {})
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


class Window:
    def __init__(self, driver, options):
        self.http, self.base, self.language = requests.Session(), driver, "en"
        self.http.trust_env = False
        eventually(self._answers)
        session = self.ask("/session", capabilities={"alwaysMatch": options})
        self.base += f"/session/{session['sessionId']}"

    def _answers(self):
        with suppress(requests.ConnectionError):
            return self.http.get(f"{self.base}/status").ok

    def ask(self, path, **body):
        reply = self.http.post(self.base + path, json=body, timeout=90)
        assert reply.ok, reply.text
        return reply.json()["value"]

    def run(self, script, *args):
        return self.ask("/execute/sync", script=f"return {script}", args=args)

    def load(self, url):
        self.ask("/url", url=url)
        self.run(WATCH)

    def reload(self):
        self.ask("/refresh")
        self.run(WATCH)

    def go(self, fragment):
        self.run("location.hash = arguments[0]", fragment)

    def say(self, english):
        return translations(self.language, "web").get(english, english)

    def act(self, selector, action, **body):
        """On the first match of a CSS selector or an XPath, as soon as that works."""
        query = {"using": "xpath" if selector[0] == "/" else "css selector", "value": selector}

        def works():
            found = self.http.post(f"{self.base}/element", json=query)
            element = found.ok and next(iter(found.json()["value"].values()))
            return element and self.http.post(f"{self.base}/element/{element}/{action}", json=body)

        eventually(works)

    def click(self, selector):
        self.act(selector, "click")

    def tap(self, english, within=""):
        self.click(f'{within}//*[self::button or self::a][.="{self.say(english)}"][not(@disabled)]')

    def go_to(self, english):
        self.click("[name=more]")
        self.click(f'//dialog//a[text()="{self.say(english)}"]')

    def keys(self, selector, text):
        self.act(selector, "value", text=text)

    def type(self, name, text):
        box = f'[name="{name}"]'
        self.click(box)
        self.run("document.querySelector(arguments[0]).select()", box)
        self.keys(box, text)

    def choose(self, name, label):
        self.click(f'//select[@name="{name}"]/option[.="{label}"]')

    def texts(self, selector):
        """Of everything that matches. A box gives its value."""
        script = "[...document.querySelectorAll(arguments[0])].map(e => e.value || e.textContent)"
        return self.run(script, selector)

    def sees(self, selector, wanted):
        """A list is of all that matches, and a pattern is searched for in their joined texts."""

        def holds():
            texts = self.texts(selector)
            return (
                texts == wanted if isinstance(wanted, list) else re.search(wanted, " ".join(texts))
            )

        with suppress(AssertionError):
            eventually(holds)
        assert holds(), self.texts(selector)

    def requests_for(self, part):
        script = "performance.getEntriesByType('resource').map(entry => entry.name)"
        return sum(part in url for url in self.run(script))
