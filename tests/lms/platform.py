"""A strict LTI platform with the habits of Moodle and Canvas. Its JWTs are jwcrypto's, not PyJWT's.

`faults` collects whatever the tool does that a real platform would punish.
"""

import json
import secrets
import time
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from html import escape
from urllib.parse import urlencode

import requests
from flask import abort, request
from jwcrypto import jwk, jwt

from tests.lms.listener import Listener

SPEC = "https://purl.imsglobal.org/spec"
LTI, LINKING, AGS = f"{SPEC}/lti/claim/", f"{SPEC}/lti-dl/claim/", f"{SPEC}/lti-ags/"
ROSTER_SCOPE = f"{SPEC}/lti-nrps/scope/contextmembership.readonly"
TOOL = f"{SPEC}/lti-tool-configuration"
SUBMISSION = "https://canvas.instructure.com/lti/submission"
ROLES = "http://purl.imsglobal.org/vocab/lis/v2/"
PERSONAL = {"name": "Given Familyname", "email": "given@school.example"}
ID_NUMBER, SESSKEY = "idnumber-4711", "sesskey-0815"
PAGE = 2


@cache
def rsa_key(name):
    return jwk.JWK.generate(kty="RSA", size=2048, kid=name)


@dataclass
class Link:
    id: str
    course: str
    custom: object
    maximum: float | None
    title: str | None = None
    members: list | None = None  # if it is restricted to a group
    attempts: int = 1  # submissions that Canvas would take
    items: int = 1
    scores: dict = field(default_factory=dict)  # by user: the latest that was taken


def posting(url, fields, target="_self"):
    inputs = "".join(
        f'<input type="hidden" name="{k}" value="{escape(v)}">' for k, v in fields.items()
    )
    return (
        f'<form method="post" action="{escape(url)}" target="{target}">{inputs}</form>'
        "<script>document.forms[0].submit()</script>"
    )


class Platform(Listener):
    """User 1 teaches, 2 is a non-editing teacher, and 11 to 15 learn, in every course."""

    def __init__(self, issuer=None):
        super().__init__()
        self.may_erase, self.family = False, "moodle"
        self.issuer, self.client_id, self.deployment = issuer or self.url, secrets.token_hex(6), "1"
        self.key, self.tool, self.scopes = rsa_key("first"), None, set()
        self.learners, self.links, self.tokens = ["11", "12", "13", "14", "15"], {}, {}
        self.faults, self.asked, self.taken, self.used_ids = [], [], [], set()
        self.outage = None  # a function that answers in place of the score service
        for rule, method, view in (
            ("/configuration", "GET", self._configuration),
            ("/register", "POST", self._register),
            ("/frame", "GET", self._frame),
            ("/course", "GET", self._course_page),
            ("/auth", "GET", self._auth),
            ("/keys", "GET", self._keys),
            ("/token", "POST", self._token),
            ("/picked/<course>", "POST", self._picked),
            ("/members/<course>", "GET", self._members),
            ("/items/<course>", "GET", self._items),
            ("/item/<link_id>/<int:number>/scores", "POST", self._score),
        ):
            self.app.add_url_rule(rule, view.__name__, view, methods=[method])
        self.app.before_request(lambda: self.asked.append(request.endpoint))

    def registration_url(self, invitation):
        query = {"openid_configuration": f"{self.url}/configuration", "registration_token": "once"}
        return f"{invitation}&{urlencode(query)}"

    def add_link(self, lesson, course="7", maximum=10, title=None):
        link = Link(str(len(self.links) + 1), course, {"lesson": lesson}, maximum, title)
        self.links[link.id] = link
        return link

    def copy_course(self, link):
        copy = self.add_link(None, course=f"{link.course}0", maximum=link.maximum)
        copy.custom = link.custom
        return copy

    def login_fields(self, user, link=None, locale="en"):
        hint = json.dumps({"link": link and link.id, "locale": locale})
        named = {
            "iss": self.issuer,
            "client_id": self.client_id,
            "lti_deployment_id": self.deployment,
        }
        return named | {
            "login_hint": user,
            "lti_message_hint": hint,
            "target_link_uri": self.tool["redirect_uris"][0],
        }

    def course_url(self, user, link=None, locale="en"):
        """A page with the tool in a frame. Without a link, it asks the tool for one."""
        return f"{self.url}/course?{urlencode(self.login_fields(user, link, locale))}"

    def claims(self, user, link, nonce, locale="en"):
        course, now = link.course if link else "7", int(time.time())
        role = "Learner" if user in self.learners else "Instructor" if user in "12" else "Mentor"
        claims = PERSONAL | {
            "iss": self.issuer,
            "aud": self.client_id,
            "iat": now + 2,
            "exp": now + 60,
            "nonce": nonce,
            "sub": user,
            f"{LTI}version": "1.3.0",
            f"{LTI}deployment_id": self.deployment,
            f"{LTI}roles": [f"{ROLES}membership#{role}", f"{ROLES}institution/person#Instructor"],
            f"{LTI}context": {"id": course, "title": f"Course <b>{course}</b>"},
            f"{LTI}lis": {"person_sourcedid": ID_NUMBER},
            f"{LTI}tool_platform": {"product_family_code": self.family},
            f"{LTI}launch_presentation": {
                "locale": locale,
                "return_url": f"{self.url}/?k={SESSKEY}",
            },
            f"{SPEC}/lti-nrps/claim/namesroleservice": {
                "context_memberships_url": f"{self.url}/members/{course}"
            },
        }
        if link is None:
            settings = {
                "deep_link_return_url": f"{self.url}/picked/{course}?sesskey={SESSKEY}",
                "accept_types": ["ltiResourceLink"],
                "data": "echo me",
            }
            return claims | {
                f"{LTI}message_type": "LtiDeepLinkingRequest",
                f"{LINKING}deep_linking_settings": settings,
            }
        endpoint = {
            "scope": sorted(self.scopes),
            "lineitems": f"{self.url}/items/{course}?type_id=1",
        }
        if link.maximum and link.items == 1:
            endpoint["lineitem"] = self._item_url(link, link.items - 1)
        return claims | {
            f"{LTI}message_type": "LtiResourceLinkRequest",
            f"{LTI}resource_link": {"id": link.id, "title": link.title},
            f"{LTI}custom": link.custom,
            f"{AGS}claim/endpoint": endpoint,
        }

    def sign(self, claims, key=None, algorithm="RS256"):
        token = jwt.JWT({"alg": algorithm, "kid": self.key["kid"]}, claims)
        token.make_signed_token(key or self.key)
        return token.serialize()

    def _item_url(self, link, number):
        return f"{self.url}/item/{link.id}/{number}?type_id=1"

    def _require(self, condition, fault, status=400):
        if not condition:
            self.faults.append(fault)
            abort(status)

    def _verified(self, text, audience):
        keys = jwk.JWKSet.from_json(requests.get(self.tool["jwks_uri"], timeout=5).text)
        token = jwt.JWT(jwt=text, key=keys, algs=["RS256"])
        claims = self.latest_claims = json.loads(token.claims)
        self._require("kid" in json.loads(token.header), "no kid")
        self._require(
            claims["iat"] <= time.time() - 5 < claims["exp"], "no room for our slow clock"
        )
        self._require(
            claims["iss"] == self.client_id and audience in [claims["aud"], *claims["aud"]],
            "iss or aud",
        )
        return claims

    def _allow(self, scope):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if scope not in self.tokens.get(token, ()):
            abort(401)

    def _configuration(self):
        self._require(
            request.headers.get("Authorization") == "Bearer once", "no registration token", 401
        )
        paths = {
            "authorization_endpoint": "auth",
            "token_endpoint": "token",
            "jwks_uri": "keys",
            "registration_endpoint": "register",
        }
        bare_host = {"authorization_server": "localhost"} if self.family == "canvas" else {}
        return (
            {"issuer": self.issuer}
            | bare_host
            | {name: f"{self.url}/{path}" for name, path in paths.items()}
        )

    def _register(self):
        self._require(
            request.headers.get("Authorization") == "Bearer once", "no registration token", 401
        )
        self.tool, self.scopes = request.json, set(request.json["scope"].split())
        self._require(self.tool[TOOL]["domain"] == self.tool["jwks_uri"].split("/")[2], "domain")
        self._require(set(self.tool[TOOL]["claims"]) <= {"iss", "sub"}, "asks for personal claims")
        return self.tool | {"client_id": self.client_id, TOOL: {"deployment_id": self.deployment}}

    def _frame(self):
        return (
            '<html lang="en"><title>LMS</title><link rel="icon" href="data:,">'
            "<script>onmessage = (event) => { document.title = event.data.subject }</script>"
            '<iframe name="tool" title="tool" '
            'style="width:100%;height:97vh;border:0"></iframe>'
        )

    def _course_page(self):
        return self._frame() + posting(self.tool["initiate_login_uri"], request.args, "tool")

    def _auth(self):
        asked = request.args
        expected = {
            "scope": "openid",
            "response_type": "id_token",
            "response_mode": "form_post",
            "prompt": "none",
            "client_id": self.client_id,
        }
        self._require(expected.items() <= asked.to_dict().items(), "bad authentication request")
        self._require(asked["redirect_uri"] in self.tool["redirect_uris"], "unregistered redirect")
        hint = json.loads(asked["lti_message_hint"])
        claims = self.claims(
            asked["login_hint"], self.links.get(hint["link"]), asked["nonce"], hint["locale"]
        )
        return posting(
            asked["redirect_uri"], {"id_token": self.sign(claims), "state": asked["state"]}
        )

    def _keys(self):
        return {"keys": [self.key.export_public(as_dict=True)]}  # with no `alg`

    def _token(self):
        claims = self._verified(request.form["client_assertion"], f"{self.url}/token")
        self._require(
            claims["sub"] == self.client_id and claims["jti"] not in self.used_ids, "assertion"
        )
        self.used_ids.add(claims["jti"])
        token = secrets.token_hex()
        self.tokens[token] = self.scopes & set(request.form["scope"].split())
        return {"access_token": token, "expires_in": 3600, "scope": " ".join(self.tokens[token])}

    def _picked(self, course):
        claims = self._verified(request.form["JWT"], self.issuer)
        self._require(claims[f"{LINKING}data"] == "echo me", "data not echoed")
        self._require(claims[f"{LTI}message_type"] == "LtiDeepLinkingResponse", "message type")
        self._require(claims[f"{LTI}deployment_id"] == self.deployment, "deployment")
        [item] = claims[f"{LINKING}content_items"]
        link = self.add_link(None, course, item.get("lineItem", {}).get("scoreMaximum"))
        link.custom = item.get("custom", [])
        return f"<h1>Added {escape(item['title'])}</h1>"

    def _paged(self, things):
        start = request.args.get("from", 0, int)
        following = urlencode(request.args.to_dict() | {"from": start + PAGE})
        more = {"Link": f'<{request.base_url}?{following}>; rel="next"'}
        return things[start : start + PAGE], more if start + PAGE < len(things) else {}

    def _members(self, course):
        self._allow(ROSTER_SCOPE)
        members = [
            {"user_id": 1, "roles": ["Instructor"]},
            {"user_id": "99", "roles": ["Learner"], "status": "Inactive"},
        ]
        link = self.links.get(request.args.get("rlid"))
        users = (link and link.members) or ("2", *self.learners)
        members += [{"user_id": user, "roles": ["Learner"], **PERSONAL} for user in users]
        page, headers = self._paged(members)
        return {"context": {"id": course}, "members": page}, headers

    def _items(self, course):
        """The tool's own item is the last."""
        self._allow(f"{AGS}scope/lineitem.readonly")
        link = self.links[request.args["resource_link_id"]]
        self._require(link.course == course and request.args["type_id"] == "1", "items URL")
        count = link.items if link.maximum else 0
        return self._paged(
            [
                {"id": self._item_url(link, n), "tag": "fnnlab" * (n == count - 1)}
                for n in range(count)
            ]
        )

    def _score(self, link_id, number):
        self._allow(f"{AGS}scope/score")
        if self.outage and (reply := self.outage()):
            return reply
        link, score = self.links[link_id], json.loads(request.data)
        if number != link.items - 1:
            abort(404)
        self._require(request.args.get("type_id") == "1", "item URL")
        self._require(
            request.content_type == "application/vnd.ims.lis.v1.score+json", "content type"
        )
        is_grade = score["gradingProgress"] == "FullyGraded" and "scoreGiven" in score
        self._require(is_grade or self.may_erase, "erases the grade")
        if score["userId"] not in self.learners:
            abort(400)
        if self.family == "canvas" and score.get(SUBMISSION, {}).get("new_submission", True):
            link.attempts -= 1
            if link.attempts < 0:
                abort(422)
        score["second"] = int(datetime.fromisoformat(score["timestamp"]).timestamp())
        earlier = link.scores.get(score["userId"], {"second": 0})
        self._require(score["second"] > earlier["second"], "not newer by a whole second", 409)
        link.scores[score["userId"]] = score
        self.taken.append(score)
        return "", 204
