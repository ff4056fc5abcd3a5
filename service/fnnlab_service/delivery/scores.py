"""Sending a grade to a platform's gradebook."""

from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from fnnlab_service.classroom.classwork import Classwork
from fnnlab_service.classroom.grades import grade_of
from fnnlab_service.classroom.seat_work import SeatWork
from fnnlab_service.delivery.dispatcher import Refused
from fnnlab_service.delivery.lti_services import Services, with_query
from fnnlab_service.delivery.lti_terms import READ_ITEMS, SCORE, Claim, Text
from fnnlab_service.delivery.outgoing import Trouble
from fnnlab_service.store.assignments import ResourceLink
from fnnlab_service.store.outbox import DeliveryTry
from fnnlab_shared.errors import NotFound, existing
from fnnlab_shared.i18n import language, later, together
from fnnlab_shared.specs.lms import Platform, Url

ITEM_TAG = "fnnlab"
SUBMISSION = "https://canvas.instructure.com/lti/submission"


class LineItem(Claim):
    id: Url
    tag: Text = None


class Scores:
    def __init__(self, classwork: Classwork, services: Services) -> None:
        self._classwork, self._store, self._services = classwork, classwork.store, services

    def send(self, delivery: DeliveryTry) -> None:
        assignment_id, seat_id = delivery.subject.split(":")
        platform = existing(self._store.platforms.get([delivery.target]))
        link = existing(filter(None, [self._store.assignments.one(assignment_id).link]))
        language.set(link.language)
        work, grade = grade_of(self._classwork, assignment_id, seat_id)
        if not grade.most_points or self._classwork.is_replaced(work.assignment):
            raise NotFound("The activity takes no score from this assignment.")
        comment = f"{grade.pseudonym}. {grade.feedback}" if grade.feedback else grade.pseudonym
        sent = work.standing.comment_sent
        # On Moodle, any score but a FullyGraded one with a number erases the grade.
        score = {
            "userId": grade.external_id,
            "scoreGiven": grade.points,
            "scoreMaximum": grade.most_points,
            "comment": comment,
            "timestamp": delivery.stamp.isoformat(timespec="milliseconds"),
            "activityProgress": "Completed" if grade.complete else "InProgress",
            "gradingProgress": "FullyGraded",
            SUBMISSION: {"new_submission": sent is None},  # each one uses up an attempt in Canvas
        }
        if grade.points is None:  # the teacher has taken back the only mark
            del score["scoreGiven"]
        if link.is_canvas and comment == sent:  # Canvas adds each; the others clear a missing one
            del score["comment"]
        try:
            self._deliver(platform, link, score)
        except Trouble as trouble:
            if link.is_canvas and sent is None and trouble.status == 422:
                self._note_sent(work, "")  # no attempt is left there: the next try asks for none
            raise _explained(trouble) from None
        self._note_sent(work, comment)

    def _note_sent(self, work: SeatWork, comment: str) -> None:
        self._classwork.update_standing(work.assignment, work.seat, comment_sent=comment)

    def _deliver(self, platform: Platform, link: ResourceLink, score: dict[str, Any]) -> None:
        try:
            self._post(platform, link.item_url or self._find_item(platform, link), score)
        except Trouble as trouble:
            if not (trouble.status == HTTPStatus.NOT_FOUND and link.item_url and link.items_url):
                raise
            self._post(platform, self._find_item(platform, link), score)  # it was replaced

    def _post(self, platform: Platform, item_url: str, score: dict[str, Any]) -> None:
        item = urlsplit(item_url)
        url = item._replace(path=item.path.rstrip("/") + "/scores").geturl()
        self._services.post(platform, SCORE, url, "application/vnd.ims.lis.v1.score+json", score)

    def _find_item(self, platform: Platform, link: ResourceLink) -> str:
        url = with_query(link.items_url or "", resource_link_id=link.id)
        kind = "application/vnd.ims.lis.v2.lineitemcontainer+json"
        pages = self._services.pages(platform, READ_ITEMS, url, kind, list[LineItem])
        items = [item for page in pages for item in page]
        if not items:
            raise Trouble(later("This activity takes no grades. Allow them in its settings."))
        return min(items, key=lambda item: item.tag != ITEM_TAG).id


def _explained(trouble: Trouble) -> Trouble:
    if trouble.status in (400, 422):
        advice = later("It takes scores only for pupils who are enrolled, and only newer ones.")
        return Refused(together(trouble.cause, advice))
    if trouble.status == HTTPStatus.NOT_FOUND:
        return Trouble(together(trouble.cause, later("The activity may have been deleted.")))
    return trouble
