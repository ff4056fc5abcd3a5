"""A launch's id_token, verified. Only the claims that are named here are ever read."""

import hmac
from typing import Annotated, Any, Literal

import jwt
import orjson
from pydantic import BeforeValidator, Field, ValidationError

from fnnlab_service.delivery.key_sets import KeySets
from fnnlab_service.delivery.lti_terms import (
    SPEC,
    Claim,
    Optional,
    Text,
    course_role,
)
from fnnlab_service.delivery.outgoing import Trouble
from fnnlab_shared.errors import BadRequest, Forbidden, LabError, Unauthorized, Unavailable
from fnnlab_shared.i18n import LANGUAGES, _, recall
from fnnlab_shared.specs.lms import ExternalId, Platform, Url

LTI, DEEP_LINKING = f"{SPEC}/lti/claim/", f"{SPEC}/lti-dl/claim/"
CLOCK_SKEW_SECONDS = 60


Section = BeforeValidator(lambda value: value or {})
MaybeUrl = Annotated[Url | None, Optional]


class Named(Claim):
    id: ExternalId
    title: Text = None
    label: Text = None


class Custom(Claim):
    lesson: Text = None


class Presentation(Claim):
    locale: Text = None


class Product(Claim):
    product_family_code: Text = None


class GradeService(Claim):
    scope: list[str] = []
    lineitem: MaybeUrl = None
    lineitems: MaybeUrl = None


class RosterService(Claim):
    context_memberships_url: MaybeUrl = None


class LinkSettings(Claim):
    deep_link_return_url: Url
    accept_types: list[str]
    data: Any = None


class Launch(Claim):
    message_type: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(
        alias=f"{LTI}message_type"
    )
    version: Literal["1.3.0"] = Field(alias=f"{LTI}version")
    deployment: ExternalId = Field(alias=f"{LTI}deployment_id")
    user: Annotated[ExternalId | None, BeforeValidator(lambda v: v or None)] = Field(
        None, alias="sub"
    )
    roles: list[str] = Field(alias=f"{LTI}roles")
    course: Annotated[Named | None, Optional] = Field(None, alias=f"{LTI}context")
    link: Annotated[Named | None, Optional] = Field(None, alias=f"{LTI}resource_link")
    custom: Annotated[Custom, Section] = Field(Custom(), alias=f"{LTI}custom")
    placement: Text = Field(None, alias="https://www.instructure.com/placement")
    locale: Text = None
    presentation: Annotated[Presentation, Section] = Field(
        Presentation(), alias=f"{LTI}launch_presentation"
    )
    product: Annotated[Product, Section] = Field(Product(), alias=f"{LTI}tool_platform")
    grades: Annotated[GradeService, Section] = Field(
        GradeService(), alias=f"{SPEC}/lti-ags/claim/endpoint"
    )
    roster: Annotated[RosterService, Section] = Field(
        RosterService(), alias=f"{SPEC}/lti-nrps/claim/namesroleservice"
    )
    link_settings: LinkSettings | None = Field(None, alias=f"{DEEP_LINKING}deep_linking_settings")

    @property
    def is_learner(self) -> bool:
        return course_role(self.roles) == "learner"

    @property
    def product_name(self) -> str:
        return (self.product.product_family_code or "").lower()

    @property
    def language(self) -> str | None:
        locale = self.presentation.locale or self.locale
        return locale and (locale[:2].lower() if locale[:2].lower() in LANGUAGES else LANGUAGES[0])


def verified(id_token: str, platform: Platform, nonce: str, key_sets: KeySets) -> Launch:
    claims = _decoded(id_token, platform, key_sets)
    try:
        orjson.dumps(claims)
    except orjson.JSONEncodeError:  # half a surrogate pair is no text
        raise malformed("id_token") from None
    several = isinstance(claims["aud"], list) and len(claims["aud"]) > 1
    if claims.get("azp", None if several else platform.client_id) != platform.client_id:
        raise _for_another(platform)
    if not hmac.compare_digest(str(claims["nonce"]).encode(), nonce.encode()):
        raise Unauthorized(_("This launch belongs to another login. Open the link again."))
    try:
        launch = Launch.model_validate(claims)
    except ValidationError as failure:
        raise malformed(str(failure.errors()[0]["loc"][0])) from None
    if launch.deployment not in platform.deployments:
        raise Forbidden(
            _(
                "The deployment {deployment!r} is not registered. If it is yours, fnnlab's admin "
                "can add it with `fnnlab platform change {platform} --deployment ID`.",
                deployment=launch.deployment,
                platform=platform.id,
            )
        )
    return launch


def _decoded(id_token: str, platform: Platform, key_sets: KeySets) -> dict[str, Any]:
    try:
        key = key_sets.key(platform.jwks_url, jwt.get_unverified_header(id_token).get("kid"))
        if key is None:
            raise jwt.InvalidSignatureError
        return jwt.decode(
            id_token,
            key,
            algorithms=["RS256"],
            audience=platform.client_id,
            issuer=platform.issuer,
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["iss", "aud", "exp", "iat", "nonce"], "verify_sub": False},
        )
    except Trouble as trouble:
        cause = _("The keys of the LMS cannot be fetched.")
        raise Unavailable(f"{cause} {recall(trouble.cause)}") from None
    except (jwt.ExpiredSignatureError, jwt.ImmatureSignatureError):
        raise Unauthorized(
            _(
                "This launch has expired or lies in the future. Open the link again. If that does "
                "not help, the clocks of the LMS and of fnnlab differ by more than a minute."
            )
        ) from None
    except (jwt.InvalidAudienceError, jwt.InvalidIssuerError):
        raise _for_another(platform) from None
    except jwt.MissingRequiredClaimError as error:
        raise malformed(error.claim) from None
    except (jwt.PyJWTError, TypeError, OverflowError):
        raise Unauthorized(
            _(
                "This launch is not signed with RS256 by a key from {url}. Check the key set URL "
                "of the registration.",
                url=platform.jwks_url,
            )
        ) from None


def _for_another(platform: Platform) -> LabError:
    return Unauthorized(
        _(
            "This launch is not from the issuer {issuer} for the client ID {client!r}. Compare the "
            "registration with the tool's settings in the LMS.",
            issuer=platform.issuer,
            client=platform.client_id,
        )
    )


def malformed(claim: str) -> LabError:
    return BadRequest(
        _(
            "The claim {claim!r} is missing or not valid. Check that the tool is set up for "
            "LTI 1.3, and is opened from a course by somebody who is signed in.",
            claim=claim.rpartition("/")[2],
        )
    )
