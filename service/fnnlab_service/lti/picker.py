"""Deep linking. Each lesson is offered with its signed answer, so that nothing has to be stored."""

from dataclasses import dataclass

from fnnlab_service.classroom import library
from fnnlab_service.lab import lab
from fnnlab_service.lti.arrival import NO_LESSON, class_of, role_of
from fnnlab_service.lti.claims import DEEP_LINKING, LTI, Launch, LinkSettings, malformed
from fnnlab_service.lti.services import ITEM_TAG
from fnnlab_shared.errors import Forbidden
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.lessons import LessonInfo
from fnnlab_shared.specs.lms import Platform
from fnnlab_shared.store.connection import new_id

SECONDS_TO_CHOOSE = 3600


@dataclass(frozen=True)
class Offer:
    lesson: LessonInfo | None  # None: the lab alone, with no grade
    answer: str


def offers(platform: Platform, launch: Launch, settings: LinkSettings, url: str) -> list[Offer]:
    if role_of(launch) != "instructor":
        raise Forbidden(_("Only a teacher of this course can choose a lesson."))
    if "ltiResourceLink" not in settings.accept_types:
        raise malformed("accept_types")
    store, sources = lab().store, library.shipped()
    if launch.course:
        sources = library.sources_of(store, class_of(platform, launch, launch.course).teacher)

    def answer(**item: object) -> str:
        claims = {
            "iss": platform.client_id,
            "aud": platform.issuer,
            "nonce": new_id(24),
            f"{LTI}deployment_id": launch.deployment,
            f"{LTI}message_type": "LtiDeepLinkingResponse",
            f"{LTI}version": "1.3.0",
            f"{DEEP_LINKING}content_items": [{"type": "ltiResourceLink", "url": url, **item}],
        }
        echoed = {} if settings.data is None else {f"{DEEP_LINKING}data": settings.data}
        return lab().signer.sign(claims | echoed, SECONDS_TO_CHOOSE)

    made = []
    for source in sources.values():
        lesson = library.describe(source)
        # A course copy keeps this parameter, so it names nothing that belongs to the course.
        edition = "" if lesson.built_in else "@" + store.platforms.keep_lesson(platform.id, source)
        item: dict[str, object] = {"title": lesson.title, "custom": {"lesson": lesson.id + edition}}
        if lesson.points:
            item["lineItem"] = {
                "label": lesson.title,
                "scoreMaximum": lesson.points,
                "resourceId": lesson.id,
                "tag": ITEM_TAG,
            }
        made.append(Offer(lesson, answer(**item)))
    return [*made, Offer(None, answer(title="fnnlab", custom={"lesson": NO_LESSON}))]
