"""Dynamic registration: an LMS's admin opens our invitation, and the two sides tell each other."""

from typing import Any

from pydantic import Field, ValidationError

from fnnlab_service.delivery.lti_terms import (
    READ_ITEMS,
    READ_RESULTS,
    READ_ROSTER,
    SCORE,
    SPEC,
    Claim,
    Text,
)
from fnnlab_service.delivery.outgoing import Trouble, unexpected
from fnnlab_service.http.lab import lab
from fnnlab_shared.errors import BadRequest, Forbidden
from fnnlab_shared.i18n import _, recall
from fnnlab_shared.specs.lms import (
    ExternalId,
    InvitationRequest,
    Platform,
    PlatformRequest,
    Tool,
    Url,
    origin_of,
)

TOOL = f"{SPEC}/lti-tool-configuration"
CANVAS = "https://canvas.instructure.com/lti/"
SCOPES = (SCORE, READ_ITEMS, READ_RESULTS, READ_ROSTER)  # Moodle wants all three for grades


class Address(Claim):
    openid_configuration: Url


class Configuration(Claim):
    issuer: Url
    authorization_endpoint: Url
    token_endpoint: Url
    jwks_uri: Url
    registration_endpoint: Url
    authorization_server: Text = None


class Deployed(Claim):
    deployment_id: Text = None


class Registered(Deployed):
    client_id: ExternalId
    tool: Deployed = Field(Deployed(), alias=TOOL)


def register(invitation: InvitationRequest, asked: dict[str, str], tool: Tool) -> Platform:
    try:
        url = Address.model_validate(asked).openid_configuration
    except ValidationError:
        raise BadRequest(
            _("Paste this address into the LMS, as the tool's registration URL.")
        ) from None
    token = asked.get("registration_token")
    headers = {"Accept": "application/json"} | (
        {"Authorization": f"Bearer {token}"} if token else {}
    )
    outgoing = lab().outgoing
    try:
        answer = outgoing.send("GET", url, headers=headers)
        about = Configuration.model_validate(answer.json())
        # Hosted Canvas has one issuer for all schools, and each school's configuration on its site.
        places = [about.issuer.rstrip("/"), *invitation.origins]
        if not url.startswith(tuple(f"{place}/" for place in places)):
            detail = _(
                "The LMS calls itself {issuer}, but its configuration is not under that address.",
                issuer=about.issuer,
            )
            raise Forbidden(detail)
        answer = outgoing.send(
            "POST", about.registration_endpoint, json=_about(tool), headers=headers
        )
        registered = Registered.model_validate(answer.json())
        deployment = registered.tool.deployment_id or registered.deployment_id
        request = PlatformRequest(
            name=invitation.name,
            issuer=about.issuer,
            client_id=registered.client_id,
            deployments=[deployment] if deployment else [],
            auth_url=about.authorization_endpoint,
            token_url=about.token_endpoint,
            jwks_url=about.jwks_uri,
            token_audience=about.authorization_server,
            origins=invitation.origins,
        )
    except ValidationError:
        raise BadRequest(recall(unexpected(answer.host).cause)) from None
    except Trouble as trouble:
        raise BadRequest(recall(trouble.cause)) from None
    return lab().store.platforms.add(request)


def _about(tool: Tool) -> dict[str, Any]:
    picking = {
        "type": "LtiDeepLinkingRequest",
        "target_link_uri": tool.launch_url,
        "label": "fnnlab",
        "placements": ["ContentArea", f"{CANVAS}assignment_selection", f"{CANVAS}link_selection"],
    }
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "token_endpoint_auth_method": "private_key_jwt",
        "client_name": "fnnlab",
        "initiate_login_uri": tool.login_url,
        "redirect_uris": [tool.launch_url],
        "jwks_uri": tool.jwks_url,
        "logo_uri": tool.launch_url.removesuffix("lti/launch") + "static/icon.svg",
        "scope": " ".join(SCOPES),
        TOOL: {
            "domain": origin_of(tool.launch_url).partition("//")[2],
            "target_link_uri": tool.launch_url,
            "description": _("A neural-network lab with lessons that mark themselves."),
            "claims": ["iss", "sub"],  # no name, and no e-mail address
            "messages": [picking],
            f"{CANVAS}privacy_level": "anonymous",
        },
    }
