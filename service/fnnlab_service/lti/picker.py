"""Deep linking. Each offer carries a sealed note of the request, so that nothing has to be stored.

The answer is signed only when the teacher has chosen, since Canvas takes none that is older than
five minutes.
"""

import hashlib
import secrets
from dataclasses import dataclass
from typing import Any

from itsdangerous import BadSignature, URLSafeTimedSerializer

from fnnlab_service.classroom import library
from fnnlab_service.delivery.scores import ITEM_TAG
from fnnlab_service.http.lab import lab
from fnnlab_service.lti.activities import NO_LESSON
from fnnlab_service.lti.arrival import class_of, role_of
from fnnlab_service.lti.claims import DEEP_LINKING, LTI, Launch, LinkSettings, malformed
from fnnlab_shared.errors import Forbidden, Unauthorized, existing
from fnnlab_shared.i18n import _, language
from fnnlab_shared.specs.lessons import LessonInfo
from fnnlab_shared.specs.lms import Platform
from fnnlab_shared.store.connection import new_id

SECONDS_TO_CHOOSE = 3600


@dataclass(frozen=True)
class Offer:
    lesson: LessonInfo | None  # None: the lab alone, with no grade
    choice: str


@dataclass(frozen=True)
class Answer:
    platform: Platform
    url: str
    token: str


def _seal() -> URLSafeTimedSerializer:
    secret = lab().store.platforms.secrets(["picker"], secrets.token_urlsafe)["picker"]
    return URLSafeTimedSerializer(secret, signer_kwargs={"digest_method": hashlib.sha256})


def offers(platform: Platform, launch: Launch, settings: LinkSettings) -> list[Offer]:
    if role_of(launch) != "instructor":
        raise Forbidden(_("Only a teacher of this course can choose a lesson."))
    if "ltiResourceLink" not in settings.accept_types:
        raise malformed("accept_types")
    store, teacher = lab().store, ""
    if launch.course:
        classroom = class_of(platform, launch, launch.course)
        teacher = classroom.teacher
        store.platforms.note_instructor(classroom.id, launch.user or "")
    request = {
        "platform": platform.id,
        "deployment": launch.deployment,
        "teacher": teacher,
        "language": language.get(),
        "back": settings.deep_link_return_url,
        "data": settings.data,
    }
    seal, lessons = _seal(), map(library.describe, library.sources_of(store, teacher).values())
    return [
        Offer(lesson, seal.dumps(request | {"lesson": lesson.id if lesson else NO_LESSON}))
        for lesson in (*lessons, None)
    ]


def answer(choice: str, launch_url: str) -> Answer:
    try:
        chosen = _seal().loads(choice, max_age=SECONDS_TO_CHOOSE)
    except BadSignature:
        raise Unauthorized(
            _("This launch has been used or is too old. Open the link again.")
        ) from None
    language.set(chosen["language"])
    platform = existing(lab().store.platforms.get([chosen["platform"]]))
    item = {"type": "ltiResourceLink", "url": launch_url} | _item(platform, chosen)
    claims = {
        "iss": platform.client_id,
        "aud": platform.issuer,
        "nonce": new_id(24),
        f"{LTI}deployment_id": chosen["deployment"],
        f"{LTI}message_type": "LtiDeepLinkingResponse",
        f"{LTI}version": "1.3.0",
        f"{DEEP_LINKING}content_items": [item],
    }
    echoed = {} if chosen["data"] is None else {f"{DEEP_LINKING}data": chosen["data"]}
    return Answer(platform, chosen["back"], lab().signer.sign(claims | echoed, 240))


def _item(platform: Platform, chosen: dict[str, Any]) -> dict[str, Any]:
    if chosen["lesson"] == NO_LESSON:
        return {"title": "fnnlab", "custom": {"lesson": NO_LESSON}}
    store = lab().store
    known = library.sources_of(store, chosen["teacher"])
    source = existing(filter(None, [known.get(chosen["lesson"])]))
    lesson = library.describe(source)
    # A course copy keeps this parameter, so it names nothing that belongs to the course.
    edition = "" if lesson.built_in else "@" + store.platforms.keep_lesson(platform.id, source)
    item: dict[str, Any] = {"title": lesson.title, "custom": {"lesson": lesson.id + edition}}
    if lesson.points:
        item["lineItem"] = {
            "label": lesson.title,
            "scoreMaximum": lesson.points,
            "resourceId": lesson.id,
            "tag": ITEM_TAG,
        }
    return item
