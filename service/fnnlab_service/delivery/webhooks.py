"""Webhooks in the Standard Webhooks format."""

from http import HTTPStatus

from standardwebhooks import Webhook

from fnnlab_service.classroom.classwork import Classwork
from fnnlab_service.classroom.grades import grade_of
from fnnlab_service.delivery.dispatcher import Refused
from fnnlab_service.delivery.messages import (
    ChangedGrade,
    EndedRun,
    EndedStudy,
    GradeChanged,
    RunEnded,
    StudyEnded,
)
from fnnlab_service.delivery.outgoing import Outgoing, Trouble
from fnnlab_service.store.outbox import DeliveryTry
from fnnlab_service.store.submissions import Owner
from fnnlab_service.studies.statistics import StudyResults
from fnnlab_shared.errors import existing
from fnnlab_shared.specs.base import Reply


class Webhooks:
    def __init__(self, classwork: Classwork, outgoing: Outgoing) -> None:
        self._classwork, self._store, self._outgoing = classwork, classwork.store, outgoing

    def send(self, delivery: DeliveryTry) -> None:
        webhook = existing(self._store.outbox.webhooks([delivery.target], with_secret=True))
        body = self._message(delivery).model_dump_json().encode()
        message_id = f"msg_{delivery.id}_{delivery.message}"
        headers = {
            "Content-Type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(delivery.stamp.timestamp())),
            "webhook-signature": Webhook(webhook.secret or "").sign(
                message_id, delivery.stamp, body.decode()
            ),
        }
        try:
            self._outgoing.send("POST", webhook.url, data=body, headers=headers, read=False)
        except Trouble as trouble:
            if trouble.status == HTTPStatus.GONE:
                self._store.outbox.switch_webhook(webhook.id, on=False, cause=trouble.cause)
                raise Refused(trouble.cause, tries=1) from None
            raise

    def _message(self, delivery: DeliveryTry) -> Reply:
        runs, created = self._store.runs, delivery.created
        if delivery.event == "run.ended":
            run = existing(runs.get([delivery.subject]))
            facts = vars(run.state) | self._whose(run.owner)
            return RunEnded(timestamp=created, data=EndedRun(run_id=delivery.subject, **facts))
        if delivery.event == "study.ended":
            study = existing(runs.studies([delivery.subject]))
            ended = EndedStudy(
                study_id=study.id,
                status=StudyResults.read(self._store, study).status,
                runs=study.runs,
                final=study.final,
                **self._whose(study.owner),
            )
            return StudyEnded(timestamp=created, data=ended)
        work, grade = grade_of(self._classwork, *delivery.subject.split(":"))
        changed = ChangedGrade(
            **vars(grade), class_id=work.assignment.class_id, version=int(delivery.message)
        )
        return GradeChanged(timestamp=created, data=changed)

    def _whose(self, owner: Owner) -> dict[str, str | None]:
        seat = existing(self._store.classes.seats([owner.id])) if owner.class_id else None
        return {
            "class_id": owner.class_id,
            "seat_id": seat.id if seat else None,
            "external_id": seat.external_id if seat else None,
        }
