"""Webhooks in the Standard Webhooks format."""

from http import HTTPStatus
from typing import Any

from pydantic_core import to_json
from standardwebhooks import Webhook

from fnnlab_service.classroom.classwork import Classwork
from fnnlab_service.classroom.grades import grade_of
from fnnlab_service.delivery.courier import Refused
from fnnlab_service.delivery.outgoing import Outgoing, Trouble
from fnnlab_shared.errors import existing
from fnnlab_shared.specs.study import study_status
from fnnlab_shared.store.outbox import Errand
from fnnlab_shared.store.submissions import Owner


class Webhooks:
    def __init__(self, classwork: Classwork, outgoing: Outgoing) -> None:
        self._classwork, self._store, self._outgoing = classwork, classwork.store, outgoing

    def send(self, errand: Errand) -> None:
        webhook = existing(self._store.outbox.webhooks([errand.target], with_secret=True))
        body = to_json(
            {"type": errand.event, "timestamp": errand.created, "data": self._data(errand)}
        )
        message_id = f"msg_{errand.id}_{errand.message}"
        headers = {
            "Content-Type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(errand.stamp.timestamp())),
            "webhook-signature": Webhook(webhook.secret or "").sign(
                message_id, errand.stamp, body.decode()
            ),
        }
        try:
            self._outgoing.send("POST", webhook.url, data=body, headers=headers, read=False)
        except Trouble as trouble:
            raise Refused(trouble.cause) if trouble.status == HTTPStatus.GONE else trouble from None

    def _data(self, errand: Errand) -> dict[str, Any]:
        runs = self._store.runs
        if errand.event == "run.ended":
            run = existing(runs.get([errand.subject]))
            facts = run.state.model_dump(include={"status", "epoch", "summary", "error"})
            return {"run_id": errand.subject, **facts, **self._whose(run.owner)}
        if errand.event == "study.ended":
            study = existing(runs.studies([errand.subject]))
            status = study_status([run.state for run in runs.get(study.all_runs)])
            facts = {
                "study_id": study.id,
                "status": status,
                "runs": study.runs,
                "final": study.final,
            }
            return facts | self._whose(study.owner)
        assignment, grade = grade_of(self._classwork, *errand.subject.split(":"))
        whose = self._whose(Owner(grade.seat_id, assignment.class_id))
        return grade.model_dump() | whose | {"version": int(errand.message)}

    def _whose(self, owner: Owner) -> dict[str, str | None]:
        seat = existing(self._store.classes.seats([owner.id])) if owner.class_id else None
        return {
            "class_id": owner.class_id,
            "seat_id": seat.id if seat else None,
            "external_id": seat.external_id if seat else None,
        }
