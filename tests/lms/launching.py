"""A launch without a browser: the steps of lti.js, by hand."""

import json
import re
from html import unescape
from urllib.parse import parse_qs, urlsplit

import requests

from tests.lms.platform import LTI


def step_of(page):
    return json.loads(re.search(r'id="step">(.*?)</script>', page.text)[1])


def register(stack, platform):
    invitation = stack.client().platforms.invite("School").url
    requests.get(platform.registration_url(invitation)).raise_for_status()
    return next(each for each in stack.client().platforms if each.client_id == platform.client_id)


class Login:
    def __init__(self, stack, platform, user, link):
        self.stack, self.platform = stack, platform
        self.step = step_of(
            requests.post(f"{stack.url}/lti/login", platform.login_fields(user, link))
        )
        self.query = {k: v for k, [v] in parse_qs(urlsplit(self.step["onward"]).query).items()}
        self.claims = platform.claims(user, link, self.query["nonce"])

    def change(self, changes):
        """None takes a claim out. LTI's claims go by their short names."""
        for name, value in changes.items():
            self.claims[LTI + name if LTI + name in self.claims else name] = value
        self.claims = {name: value for name, value in self.claims.items() if value is not None}
        return self

    def launch(self, id_token=None, **more):
        form = {
            "state": self.query["state"],
            "id_token": id_token or self.platform.sign(self.claims),
        }
        return requests.post(f"{self.stack.url}/lti/launch", form | more)

    def enter(self, id_token=None):
        """A client with the visitor's session, whose `view` is where the page would land."""
        page = self.launch(id_token)
        assert page.ok, page.text
        ticket, view = re.search(r"#visit=(.*?)\{binding\}(.*)", step_of(page)["onward"]).groups()
        session = self.stack.http(ticket + self.step["binding"]).post("/session")
        client = self.stack.client(session.json()["token"])
        client.view, client.assignment = view, view.partition("assignment=")[2]
        return client

    def pick(self, title, meanwhile=lambda: None):
        forms = self.launch(binding=self.step["binding"]).text.split("<form")
        [form] = [each for each in forms if f">{title}</h2>" in each]
        meanwhile()
        for _form in ("the choice", "the signed answer"):
            parts = re.search(r'action="(.*?)".*?name="(.*?)" value="(.*?)"', form, re.S).groups()
            reply = requests.post(unescape(parts[0]), {parts[1]: parts[2]})
            reply.raise_for_status()
            form = reply.text.partition("<form")[2]
        return [*self.platform.links.values()][-1]
