"""Safari's engine, as WebKitGTK under a virtual screen, driven by the W3C WebDriver protocol."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

import requests

from fnnlab_shared.i18n import translations
from tests.harness import eventually, free_port

DRIVER = shutil.which("WebKitWebDriver")
ENTER, HOME = "\ue007", "\ue011"  # in WebDriver's codes


@contextmanager
def webkit():
    port = free_port()
    command = ["xvfb-run", "-a", "-s", "-screen 0 1400x1300x24", DRIVER, f"--port={port}"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, start_new_session=True, **quiet)
    try:
        yield Window(f"http://127.0.0.1:{port}")
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


class Window:
    def __init__(self, driver):
        self.http, self.base, self.language = requests.Session(), driver, "en"
        self.http.trust_env = False
        eventually(self._answers)
        self.base += "/session/" + self.ask("/session", capabilities={})["sessionId"]

    def _answers(self):
        with suppress(requests.ConnectionError):
            return self.http.get(f"{self.base}/status").ok

    def ask(self, path, **body):
        reply = self.http.post(self.base + path, json=body, timeout=90)
        assert reply.ok, reply.text
        return reply.json()["value"]

    def run(self, script, *args):
        return self.ask("/execute/sync", script=f"return {script}", args=args)

    def open(self, url):
        self.ask("/url", url=url)

    def find(self, selector, using="css selector"):
        def look():  # it fails while the page reloads
            reply = self.http.post(f"{self.base}/element", json={"using": using, "value": selector})
            return reply.ok and reply.json()["value"]

        [element] = eventually(look).values()
        return f"/element/{element}"

    def say(self, english):
        return translations(self.language, "web").get(english, english)

    def tap(self, english):
        path = f'//*[self::button or self::a][.="{self.say(english)}"]'
        self.ask(f"{self.find(path, 'xpath')}/click")

    def keys(self, selector, text):
        self.ask(f"{self.find(selector)}/value", text=text)

    def type(self, name, text):
        box = f'[name="{name}"]'
        self.ask(f"{self.find(box)}/click")
        self.run("document.querySelector(arguments[0]).select()", box)
        self.keys(box, text)

    def text(self, selector):
        """Of everything that matches, with the values of its boxes."""
        script = "[...document.querySelectorAll(arguments[0])].map(e => e.value || e.textContent)"
        return " ".join(self.run(script, selector))

    def sees(self, selector, text):
        with suppress(AssertionError):
            eventually(lambda: text in self.text(selector))
        assert text in self.text(selector)
