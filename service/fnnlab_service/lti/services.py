"""What we ask of a platform: to take a score, and to tell us who is in a course."""

from collections.abc import Iterator
from http import HTTPStatus
from time import monotonic
from typing import Any, TypeVar
from urllib.parse import urlencode, urljoin, urlsplit

from pydantic import Field, TypeAdapter, ValidationError

from fnnlab_service.classroom.classwork import Classwork
from fnnlab_service.classroom.grades import grade_of
from fnnlab_service.delivery.courier import Refused
from fnnlab_service.delivery.outgoing import Answer, Outgoing, Trouble, unexpected
from fnnlab_service.lti.claims import READ_ITEMS, READ_ROSTER, SCORE, Claim, Text, course_role
from fnnlab_service.lti.signing import Signer
from fnnlab_shared.errors import Invalid, NotFound, existing
from fnnlab_shared.i18n import language, later, together
from fnnlab_shared.specs.lms import ExternalId, Platform, Url, origin_of
from fnnlab_shared.store.outbox import Errand
from fnnlab_shared.store.platforms import ResourceLink

ITEM_TAG = "fnnlab"
MOST_PAGES = 100
Read = TypeVar("Read")


class AccessToken(Claim):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: int = 3600
    scope: str | None = None


class LineItem(Claim):
    id: Url
    tag: Text = None


class Member(Claim):
    user_id: ExternalId
    roles: list[str]
    status: str = "Active"


class Roster(Claim):
    members: list[Member]


class Services:
    def __init__(self, classwork: Classwork, outgoing: Outgoing, signer: Signer) -> None:
        self._classwork, self._store = classwork, classwork.store
        self._outgoing, self._signer = outgoing, signer
        self._tokens: dict[tuple[str, str], tuple[str, float]] = {}  # by registration and scope

    def send_score(self, errand: Errand) -> None:
        assignment_id, seat_id = errand.subject.split(":")
        platform = existing(self._store.platforms.get([errand.target]))
        link = existing(filter(None, [self._store.platforms.link(assignment_id)]))
        language.set(link.language)
        _assignment, grade = grade_of(self._classwork, assignment_id, seat_id)
        if not grade.most_points:
            raise NotFound("This lesson has no points.")
        # On Moodle, any score but a FullyGraded one with a number erases the grade.
        score = {
            "userId": grade.external_id,
            "scoreGiven": grade.points,
            "scoreMaximum": grade.most_points,
            "comment": f"{grade.pseudonym}. {grade.feedback}"
            if grade.feedback
            else grade.pseudonym,
            "timestamp": errand.stamp.isoformat(timespec="milliseconds"),
            "activityProgress": "Completed" if grade.complete else "InProgress",
            "gradingProgress": "FullyGraded",
        }
        if grade.points is None:  # the teacher has taken back the only mark
            del score["scoreGiven"]
        try:
            try:
                self._post(platform, link.item_url or self._find_item(platform, link), score)
            except Trouble as trouble:
                if not (
                    trouble.status == HTTPStatus.NOT_FOUND and link.item_url and link.items_url
                ):
                    raise
                self._post(platform, self._find_item(platform, link), score)  # it was replaced
        except Trouble as trouble:
            raise _explained(trouble) from None

    def _post(self, platform: Platform, item_url: str, score: dict[str, Any]) -> None:
        item = urlsplit(item_url)
        url = item._replace(path=item.path.rstrip("/") + "/scores").geturl()
        headers = {"Content-Type": "application/vnd.ims.lis.v1.score+json"}
        self._call(self._token(platform, SCORE), "POST", url, headers, json=score, read=False)

    def _find_item(self, platform: Platform, link: ResourceLink) -> str:
        url = urlsplit(link.items_url or "")
        query = "&".join(filter(None, [url.query, urlencode({"resource_link_id": link.id})]))
        kind = "application/vnd.ims.lis.v2.lineitemcontainer+json"
        pages = self._pages(platform, READ_ITEMS, url._replace(query=query).geturl(), kind)
        items = [item for page in pages for item in _read(list[LineItem], page)]
        if not items:
            raise Trouble(later("This activity takes no grades. Allow them in its settings."))
        return min(items, key=lambda item: item.tag != ITEM_TAG).id

    def fetch_roster(self, errand: Errand) -> None:
        """Each learner gets a seat, so that the board shows who has not started."""
        class_id, store = errand.subject, self._store
        platform = existing(store.platforms.get([errand.target]))
        course = store.platforms.course(class_id)
        url = existing(filter(None, [course.roster_url if course else None]))
        kind = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        learners = [
            member.user_id
            for page in self._pages(platform, READ_ROSTER, url, kind)
            for member in _read(Roster, page).members
            if member.status == "Active" and course_role(member.roles) == "learner"
        ]
        learners = store.platforms.without_instructors(class_id, learners)
        listed = {None, *learners}
        left = [
            seat.id for seat in store.classes.seats_of(class_id) if seat.external_id not in listed
        ]
        store.classes.delete_unused_seats(class_id, left)
        most = self._classwork.limits.max_class_seats
        try:
            store.classes.add_seats(class_id, learners, most)
        except Invalid:
            raise Refused(later("A class can have at most {most:,} seats.", most=most)) from None

    def _pages(self, platform: Platform, scope: str, url: str, kind: str) -> Iterator[Answer]:
        for _page in range(MOST_PAGES):
            answer = self._call(self._token(platform, scope), "GET", url, {"Accept": kind})
            yield answer
            if answer.next_page is None:
                return
            following = urljoin(url, answer.next_page)
            if origin_of(following) != origin_of(url):  # our token must not go elsewhere
                break
            url = following
        raise unexpected(answer.host)

    def _call(
        self, token: str, method: str, url: str, headers: dict[str, str], **options: Any
    ) -> Answer:
        headers = headers | {"Authorization": f"Bearer {token}"}
        try:
            return self._outgoing.send(method, url, headers=headers, **options)
        except Trouble as trouble:
            if trouble.status == HTTPStatus.UNAUTHORIZED:
                self._tokens = {k: v for k, v in self._tokens.copy().items() if v[0] != token}
            raise

    def _token(self, platform: Platform, scope: str) -> str:
        token, ends = self._tokens.get((platform.id, scope), ("", 0))
        if token and monotonic() < ends:
            return token
        audience = platform.token_audience or platform.token_url
        claims = {"iss": platform.client_id, "sub": platform.client_id, "aud": audience}
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": self._signer.sign(claims, 240),
            "scope": scope,
        }
        advice = later(
            "The LMS gave us no access. It must be able to fetch our keys, and the tool's "
            "services for grades and members must be switched on."
        )
        try:
            granted = _read(AccessToken, self._outgoing.send("POST", platform.token_url, data=form))
        except Trouble as trouble:
            if trouble.status in (400, 401, 403):
                raise Trouble(together(trouble.cause, advice)) from None
            raise
        if granted.scope is not None and scope not in granted.scope.split():  # dropped silently
            raise Trouble(advice)
        ends = monotonic() + 0.9 * granted.expires_in
        self._tokens[platform.id, scope] = granted.access_token, ends
        return granted.access_token


def _read(kind: type[Read], answer: Answer) -> Read:
    try:
        return TypeAdapter(kind).validate_python(answer.json())
    except ValidationError:
        raise unexpected(answer.host) from None


def _explained(trouble: Trouble) -> Trouble:
    if trouble.status in (400, 422):
        advice = later("It takes scores only for pupils who are enrolled, and only newer ones.")
        return Refused(together(trouble.cause, advice))
    if trouble.status == HTTPStatus.NOT_FOUND:
        return Trouble(together(trouble.cause, later("The activity may have been deleted.")))
    return trouble
