import base64
import json
import time
from html import unescape

import pytest
import requests
from jwcrypto import jwk
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import MessageLaunchAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request

from fnnlab.errors import Conflict, Forbidden, NotFound, Unauthorized
from tests.harness import QUICK, eventually
from tests.lms.launching import Login, register, step_of
from tests.lms.platform import ID_NUMBER, PERSONAL, ROLES, SESSKEY, Platform, rsa_key

OWN_LESSON = """id = "own"
title = "Our own"
steps = [{title = "a", questions = [{id = "q", kind = "number", prompt = "?", value.constant = 1}]}]
"""


@pytest.mark.parametrize(
    ("changes", "status", "advice"),
    [
        ({"exp": -90}, 401, "clocks"),
        ({"iat": 90}, 401, "clocks"),
        ({"exp": None}, 400, "'exp'"),
        ({"iat": None}, 400, "'iat'"),
        ({"nonce": None}, 400, "'nonce'"),
        ({"nonce": "another"}, 401, "another login"),
        ({"aud": "another"}, 401, "client ID"),
        ({"azp": "another"}, 401, "client ID"),
        ({"iss": "https://other.example"}, 401, "issuer"),
        ({"deployment_id": "<i>2"}, 403, "fnnlab platform change"),
        ({"version": "1.1"}, 400, "'version'"),
        ({"message_type": "LtiOther"}, 400, "'message_type'"),
        ({"nonce": "\ud800"}, 400, "id_token"),
        ({"sub": None}, 400, "'sub'"),
        ({"context": None}, 400, "'context'"),
        ({"resource_link": {"id": ""}}, 400, "'resource_link'"),
        (
            {
                "roles": [
                    f"{ROLES}institution/person#Instructor",
                    f"{ROLES}system/person#Administrator",
                ]
            },
            403,
            "enrolled",
        ),
        ({"custom": {"lesson": "absent"}}, 400, "ce-vs-mse"),
    ],
)
def test_a_bad_launch_is_refused_with_a_page_that_says_what_to_fix(lms, changes, status, advice):
    changes = {k: int(time.time()) + v if type(v) is int else v for k, v in changes.items()}
    page = lms.login("11", lms.add_link("digits")).change(changes).launch()
    assert (page.status_code, page.headers["Content-Type"]) == (status, "text/html; charset=utf-8")
    assert advice in unescape(page.text)
    assert "<i>" not in page.text
    assert "visit=" not in page.text


def test_a_second_audience_needs_azp(lms):
    link, audiences = lms.add_link("digits"), {"aud": [lms.client_id, "another"]}
    assert lms.login("11", link).change(audiences).launch().status_code == 401
    assert lms.login("11", link).change(audiences | {"azp": lms.client_id}).launch().ok


def test_clocks_may_differ_by_a_minute(lms):
    for shift in (-50, 50):
        now = int(time.time()) + shift
        assert (
            lms.login("11", lms.add_link("digits")).change({"iat": now, "exp": now + 1}).launch().ok
        )


def test_forged_signatures_are_refused(lms):
    def encoded(value):
        return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")

    public_as_secret = jwk.JWK.from_password(lms.key.export_to_pem().decode())
    for forge in (
        lambda claims: lms.sign(claims, rsa_key("stranger")),
        lambda claims: lms.sign(claims, public_as_secret, "HS256"),
        lambda claims: lms.sign(claims, algorithm="RS512"),
        lambda claims: f"{encoded({'alg': 'none', 'kid': 'first'})}.{encoded(claims)}.",
        lambda _: "not a token",
    ):
        login = lms.login("11", lms.add_link("digits"))
        assert login.launch(forge(login.claims)).status_code == 401


def test_a_launch_works_once_and_only_in_the_browser_that_began_it(stack, lms):
    link = lms.add_link("digits")
    login = lms.login("11", link)
    id_token = lms.sign(login.claims)
    half = step_of(login.launch(id_token))["onward"].partition("=")[2].partition("#visit=")[2]
    half = half.partition("{")[0]
    assert login.launch(id_token).status_code == 401
    assert lms.login("11", link).launch(id_token).status_code == 401
    for part in (half, login.step["binding"], half + lms.login("11", link).step["binding"]):
        assert stack.http(part).post("/session").status_code == 401
    whole = stack.http(half + login.step["binding"])
    assert [whole.post("/session").status_code for _ in range(2)] == [201, 401]


def test_a_login_needs_a_registration_and_a_registered_frame(stack, lms):
    url, fields = f"{stack.url}/lti/login", lms.login_fields("11")
    assert requests.get(url, fields | {"client_id": ""}).ok
    assert requests.get(url).status_code == 400
    assert requests.get(url, fields | {"client_id": "other"}).status_code == 403
    framed = {"Sec-Fetch-Dest": "iframe", "Origin": "https://school.example"}
    assert "--origin https://school.example" in requests.post(url, fields, headers=framed).text
    stack.cli("platform", "change", lms.registration.id, "--origin", "https://School.example:443/")
    policy = requests.post(url, fields, headers=framed).headers["Content-Security-Policy"]
    assert policy.endswith(f"frame-ancestors {lms.url} https://school.example")


def test_the_platforms_new_key_is_fetched_at_a_limited_rate(lms):
    link = lms.add_link("digits")
    assert all(lms.login("11", link).launch().ok for _ in range(3))
    assert lms.asked.count("_keys") == 1
    lms.key = rsa_key("stranger")
    statuses = []
    eventually(
        lambda: statuses.append(lms.login("11", link).launch().status_code) or statuses[-1] == 200
    )
    assert set(statuses) == {401, 200}
    assert lms.asked.count("_keys") == 2


def test_a_launch_signed_by_an_independent_implementation(lms):
    login = lms.login("11", lms.add_link("digits"))
    registration = Registration().set_iss(lms.issuer).set_client_id(lms.client_id)
    registration.set_deployment_id(lms.deployment).set_launch_url(login.query["redirect_uri"])
    registration.set_platform_public_key(lms.key.export_to_pem().decode())
    registration.set_platform_private_key(lms.key.export_to_pem(True, None).decode())
    lms.key = jwk.JWK(**registration.get_jwks()[0])

    class Configuration(LTI1P3PlatformConfAbstract):
        def init_platform_config(self, **_):
            self._registration = registration

        def get_registration_by_params(self, **_):
            return registration

    class Asked(Request):
        def build_metadata(self, request):
            return {"get_data": request, "form_data": {}}

    class Signer(MessageLaunchAbstract):
        def prepare_launch(self, _):
            self.set_user_data("their-user", [f"{ROLES}membership#Learner"])
            self.set_resource_link_claim("their-link")
            self.set_launch_context_claim("their-course", context_title="Theirs")
            self.set_custom_parameters_claim({"lesson": "penguins"})

        def render_launch_form(self, launch_data, **_):
            return launch_data["id_token"]

    pupil = login.enter(Signer(Asked(login.query), Configuration()).lti_launch())
    assert pupil.assignments.get(pupil.assignment).lesson == "penguins"


def test_a_course_is_a_class_and_its_roster_shows_who_has_not_started(stack, lms):
    link = lms.add_link("digits")
    first, again = (lms.login("11", link).enter() for _ in range(2))
    assert first.me() == again.me()
    teacher = lms.login("1", link).enter()
    assert teacher.view == f"/classes?assignment={first.assignment}"

    def seats():
        return {s.external_id: s.joined for s in teacher.assignments.board(first.assignment).seats}

    eventually(lambda: seats() == dict.fromkeys(["2", *lms.learners], False) | {"11": True})
    with pytest.raises(Exception, match="taken"):  # the code gives nobody's seat away
        stack.client().join(stack.url, teacher.classes.get(first.me().class_id).join_code)

    lms.learners = ["12", "13", "16"]  # 11 has work here, so only 14 and 15 go
    assert lms.login("2", link).enter().me() == teacher.me()
    eventually(lambda: seats() == {"11": True, "12": False, "13": False, "16": False})


@pytest.mark.parametrize("custom", [[], {"lesson": None}, {"lesson": ""}, {"lesson": "$Custom.x"}])
def test_a_plain_launch_opens_the_lab_or_the_class(lms, custom):
    link = lms.add_link(None)
    link.custom = custom
    pupil = lms.login("11", link).enter()
    assert pupil.view == "/"
    assert lms.login("1", link).enter().view == f"/classes?class={pupil.me().class_id}"


def test_a_teachers_own_lesson_survives_a_course_copy(lms):
    lms.login("1", lms.add_link("digits")).enter().lessons.upload(OWN_LESSON)
    learner = lms.login("11")
    assert learner.launch(binding=learner.step["binding"]).status_code == 403
    assert "Our own" not in lms.login("1").launch(binding="another browser's").text
    link = lms.login("1").pick("Our own")
    assert (link.maximum, list(link.custom)) == (1, ["lesson"])
    copy = lms.copy_course(link)
    old, new = (lms.login("11", each).enter() for each in (link, copy))
    assert old.me().class_id != new.me().class_id
    assert new.assignments.answer(new.assignment, "q", "1").correct
    assert eventually(lambda: copy.scores)["11"]["scoreGiven"] == 1
    assert link.scores == {}


def test_one_platform_never_reaches_anothers_classes(stack, lms):
    """Even with the same issuer, and the same small numbers for course, link and user."""
    link = lms.add_link("digits")
    pupil = lms.login("11", link).enter()
    run = pupil.train(QUICK)
    with Platform() as other:
        register(stack, other)
        settings = {
            f"{n}_url": f"{other.url}/{p}"
            for n, p in [("auth", "auth"), ("token", "token"), ("jwks", "keys")]
        }
        other.issuer, other.key = lms.issuer, rsa_key("stranger")
        stack.client().platforms.create(
            "Other", issuer=lms.issuer, client_id=other.client_id, deployments=["1"], **settings
        )
        theirs = other.add_link("digits")
        strangers = [Login(stack, other, user, theirs).enter() for user in ("1", "11")]
        posing = lms.login("1", link)
        assert posing.launch(other.sign(posing.claims)).status_code == 401
    for stranger in (*strangers, lms.login("1", lms.copy_course(link)).enter()):
        for reach in (lambda c: c.run(run.id), lambda c: c.assignments.get(pupil.assignment)):
            with pytest.raises(NotFound):
                reach(stranger)


def test_an_lms_that_moves_keeps_its_classes(stack, client, lms):
    link, former = lms.add_link("digits"), lms.client_id
    seat = lms.login("11", link).enter().me().id
    [platform] = (each for each in client.platforms if each.client_id == former)
    lms.issuer, lms.client_id = "https://moved.invalid", f"{former}-2"
    changes = ["--issuer", lms.issuer, "--client-id", lms.client_id]
    stack.cli("platform", "change", platform.id, *changes).check_returncode()
    assert lms.login("11", link).enter().me().id == seat

    urls = platform.model_dump(include={"issuer", "auth_url", "token_url", "jwks_url"})
    other = client.platforms.create("in its old place", client_id=former, **urls)
    with pytest.raises(Conflict, match="registered already"):
        client.platforms.change(other.id, issuer=lms.issuer, client_id=lms.client_id)
    client.platforms.delete(other.id)
    assert lms.login("11", link).enter().me().id == seat


def test_an_instructor_gets_nothing_that_outlasts_the_registration(stack, lms):
    teacher = lms.login("1", lms.add_link("digits")).enter()
    for attempt in (
        teacher.sign_in_link,
        lambda: teacher.classes.create("x", 1),
        lambda: teacher.webhooks.create(lms.url),
    ):
        with pytest.raises(Forbidden):
            attempt()
    stack.client().platforms.delete(lms.registration.id)
    with pytest.raises(Unauthorized):
        teacher.me()
    assert lms.url not in requests.get(stack.url).headers["Content-Security-Policy"].split()


def test_nothing_personal_is_stored_or_logged_and_a_deleted_class_leaves_no_key(stack, lms):
    link = lms.login("1").pick("Reading digits")
    pupil, teacher = lms.login("11", link).enter(), lms.login("1", link).enter()
    pupil.assignments.answer(pupil.assignment, "count", "650")
    teacher.train(QUICK)
    eventually(lambda: link.scores and len(teacher.assignments.board(pupil.assignment).seats) == 6)
    files = [*(stack.data_dir / "redis").rglob("*.aof"), stack.log]
    written = b"".join(file.read_bytes() for file in files if file.exists())
    assert pupil.me().id.encode() in written
    assert not [
        text for text in (*PERSONAL.values(), ID_NUMBER, SESSKEY) if text.encode() in written
    ]

    ids = pupil.me().id, pupil.me().class_id, pupil.assignment, teacher.me().id
    stack.client().classes.delete(ids[1])
    assert [name for each in ids for name in stack.redis.keys(f"*{each}*")] == []
    assert lms.login("11", link).enter().me().id not in ids


def test_registration_needs_an_unused_invitation_and_a_matching_issuer(stack, client):
    invitation = client.platforms.invite("School").url
    with Platform(issuer="https://other.example") as liar, Platform() as honest:
        assert requests.get(honest.registration_url(invitation + "x")).status_code == 403
        assert honest.asked == []
        assert requests.get(liar.registration_url(invitation)).status_code == 403
        assert liar.tool is None
        statuses = [requests.get(honest.registration_url(invitation)).status_code for _ in range(2)]
        assert (statuses, honest.faults) == ([200, 403], [])


def test_a_rotation_signs_with_a_key_that_was_published_before(stack, client):
    def published():
        return {key["kid"]: key for key in requests.get(f"{stack.url}/lti/jwks").json()["keys"]}

    before, old, new = published(), client.platforms.tool(), client.platforms.rotate_key()
    assert old.key_id != new.key_id
    assert {old.key_id, new.key_id} <= before.keys() & published().keys()
    as_pem = jwk.JWK.from_pem(requests.get(f"{stack.url}/lti/key.pem").content)
    assert as_pem["n"] == published()[new.key_id]["n"]
    assert all(key.keys() == {"kty", "n", "e", "kid", "alg", "use"} for key in published().values())
    client.platforms.rotate_key()
    assert old.key_id not in published()


def test_hosted_canvas_registers_from_the_site_that_the_invitation_names(stack, client):
    with Platform(issuer="https://canvas.invalid") as canvas:
        canvas.family = "canvas"
        invitation = client.platforms.invite("Canvas", [canvas.url]).url
        requests.get(canvas.registration_url(invitation)).raise_for_status()
        link = canvas.add_link("digits")
        pupil = Login(stack, canvas, "11", link).enter()
        pupil.assignments.answer(pupil.assignment, "count", "650")
        eventually(lambda: link.scores)
        assert canvas.faults == []
