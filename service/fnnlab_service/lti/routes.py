"""The addresses that an LMS sends browsers to, and our public keys."""

import hmac
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode, urlsplit

from flask import Blueprint, Response, make_response, render_template, request

from fnnlab_service.http.framing import page_address, protect
from fnnlab_service.http.lab import lab
from fnnlab_service.http.problems import explain
from fnnlab_service.http.replies import public_url, send_json
from fnnlab_service.http.tool import tool
from fnnlab_service.lti import arrival, claims, picker, registration
from fnnlab_service.store.keys import VISIT
from fnnlab_service.store.platforms import Login
from fnnlab_shared.errors import BadRequest, Forbidden, Unauthorized
from fnnlab_shared.i18n import _, language
from fnnlab_shared.specs.lms import Platform
from fnnlab_shared.store.connection import new_id

lti = Blueprint("lti", __name__, url_prefix="/lti", template_folder="templates")
LOGIN_FIELDS = ("iss", "client_id", "login_hint", "lti_message_hint")


@lti.get("/jwks")
def jwks() -> Response:
    return send_json(lab().signer.key_set())


@lti.get("/key.pem")
def public_key() -> Response:
    return Response(tool().public_key, mimetype="text/plain")


@lti.route("/login", methods=["GET", "POST"])
def login() -> Response:
    """Frames often have no cookies, so a secret in sessionStorage ties the login to the browser."""
    asked = {name: request.values[name] for name in LOGIN_FIELDS if request.values.get(name)}
    platform = _platform(asked)
    begun = Login(
        platform_id=platform.id, nonce=new_id(32), binding=new_id(32), query=urlencode(asked)
    )
    state = lab().store.platforms.begin_login(begun)
    query = {name: value for name, value in asked.items() if name != "iss"} | {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": f"{public_url()}/lti/launch",
        "state": state,
        "nonce": begun.nonce,
    }
    onward = (
        platform.auth_url + ("&" if urlsplit(platform.auth_url).query else "?") + urlencode(query)
    )
    step = {"step": "login", "state": state, "binding": begun.binding, "onward": onward}
    return _page("onward", platform.all_origins, step=step)


def _platform(asked: dict[str, str]) -> Platform:
    if "iss" not in asked or "login_hint" not in asked:
        raise BadRequest(_("This address is for an LMS. Open fnnlab from your course."))
    found = lab().store.platforms.named(asked["iss"], asked.get("client_id"))
    if len(found) != 1:
        detail = _(
            "No single registration has the issuer {issuer!r} and the client ID {client!r}. "
            "fnnlab's admin can check with `fnnlab platform list`, and register the LMS with "
            "`fnnlab platform invite`.",
            issuer=asked["iss"][:200],
            client=asked.get("client_id", "")[:200],
        )
        raise Forbidden(detail)
    # The browser would show an empty frame, and not say why.
    framed = request.headers.get("Sec-Fetch-Dest") == "iframe"
    if framed and request.origin not in (None, "null", *found[0].all_origins):
        detail = _(
            "{origin} may not show fnnlab in a frame. fnnlab's admin can allow it with "
            "`fnnlab platform change {platform} --origin {origin}`.",
            origin=request.origin,
            platform=found[0].id,
        )
        raise Forbidden(detail)
    return found[0]


@lti.route("/launch", methods=["GET", "POST"])  # a GET has no token, and is told so
def launch() -> Response:
    store, state = lab().store, request.form.get("state", "")
    if not request.form.get("id_token"):
        cause = request.form.get("error", "")[:80]
        raise BadRequest(
            _(
                "The LMS sent no launch ({cause}). Sign in there, and open the link again.",
                cause=cause or "id_token",
            )
        )
    begun = store.platforms.take_login(state)
    platforms = store.platforms.get([begun.platform_id]) if begun else []
    if not (begun and platforms):
        raise Unauthorized(_("This launch has been used or is too old. Open the link again."))
    [platform] = platforms
    said = claims.verified(request.form["id_token"], platform, begun.nonce, lab().key_sets)
    language.set(said.language or language.get())
    if said.message_type == "LtiDeepLinkingRequest":
        if said.link_settings is None:
            raise claims.malformed("deep_linking_settings")
        if not hmac.compare_digest(
            request.form.get("binding", "").encode(), begun.binding.encode()
        ):
            # The browser sends the launch once more, with its secret.
            again = {
                "state": store.platforms.begin_login(begun),
                "id_token": request.form["id_token"],
            }
            return _onward(platform, begun, said, {"step": "confirm", "state": state}, form=again)
        offers = picker.offers(platform, said, said.link_settings)
        return _page(
            "picker",
            platform.all_origins,
            "'self'",
            offers=offers,
            choose=f"{public_url()}/lti/choice",
        )
    arrived = arrival.arrive(platform, said)
    # Half of the ticket is in this reply, and half in the browser that began the login.
    ticket = store.keys.issue_ticket(arrived.role, arrived.holder_id, VISIT, begun.binding)
    onward = "../" + page_address(ticket + "{binding}", arrived.view, said.language)
    return _onward(platform, begun, said, {"step": "launch", "state": state, "onward": onward})


def _onward(
    platform: Platform, begun: Login, said: claims.Launch, step: dict[str, Any], **facts: Any
) -> Response:
    """If the frame has lost its secret, a new window can begin again."""
    again = f"login?{begun.query}"
    if said.product_name == "canvas":  # it takes a login only once, so it has to send a new one
        again, step["relaunch"] = (
            "#",
            {
                "url": f"{public_url()}/lti/launch",
                "launchType": "new_window",
                "placement": said.placement or "assignment_selection",
                "resource_link_id": said.link and said.link.id,
            },
        )
    return _page("onward", platform.all_origins, "'self'", step=step, again=again, **facts)


@lti.post("/choice")
def choice() -> Response:
    answer = picker.answer(request.form.get("choice", ""), f"{public_url()}/lti/launch")
    return _page("chosen", answer.platform.all_origins, "*", step={"step": "send"}, answer=answer)


@lti.get("/register")
def register() -> Response:
    with lab().store.platforms.invitation(request.args.get("invitation", "")) as invitation:
        if invitation is None:
            detail = _(
                "This invitation has been used or is too old. `fnnlab platform invite` makes one."
            )
            raise Forbidden(detail)
        platform = registration.register(invitation, request.args.to_dict(), tool())
    return _page("registered", platform.all_origins, step={"step": "close"}, platform=platform)


@lti.errorhandler(Exception)
def refusal(error: Exception) -> Response:
    """Any site may frame this page. It has nothing to click, and its reader may be unregistered."""
    problem = explain(error)
    response = _page("refusal", ["*"], problem=problem)
    response.status_code = problem.status
    return response


def _page(name: str, framed_by: Iterable[str], forms: str = "'none'", **facts: Any) -> Response:
    html = render_template(f"lti/{name}.html", _=_, code=language.get(), **facts)
    return protect(make_response(html), framed_by, forms)
