"""What the routes of runs, studies and projections share: submitting, listing and waiting."""

from flask import request
from pydantic import BaseModel, Field

from fnnlab_service.api import access
from fnnlab_service.api.endpoint import Paging, Waiting, ask_again
from fnnlab_service.http.lab import lab
from fnnlab_service.inspection.run_reader import RunReader
from fnnlab_service.store.runs import StoredRun
from fnnlab_service.store.submissions import IdempotencyKey
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.findings import Pending
from fnnlab_shared.specs.run import LARGEST_INTEGER
from fnnlab_shared.specs.summary import UNFINISHED
from fnnlab_shared.store.connection import key

MAY_WAIT = {202: Pending}


class WhoseWork(Paging):
    seat_id: str | None = Field(None, description="That seat's work, in place of your own.")
    class_id: str | None = Field(None, description="The work of every seat in that class.")

    def page(self, kind: str) -> tuple[list[str], int, int | None]:
        return lab().store.connection.page(key(kind, self._holder()), self.limit, self.cursor)

    def _holder(self) -> str:
        if self.seat_id is not None and self.class_id is not None:
            raise Invalid(_("Ask for a seat or for a class, not for both."), field="seat_id")
        if self.seat_id is not None:
            return access.visible_seat(self.seat_id).id
        if self.class_id is not None:
            return access.visible_class(self.class_id).id
        return access.caller().id


def idempotency_key(body: BaseModel) -> IdempotencyKey | None:
    key = request.headers.get("Idempotency-Key")
    return (
        IdempotencyKey(key, request.path + body.model_dump_json(exclude_unset=True))
        if key
        else None
    )


def run_at_its_end(run_id: str, wait: float) -> StoredRun:
    """Or as it is after `wait` seconds."""
    return lab().waiters.poll(
        access.caller(),
        wait,
        [run_id],
        look=lambda: access.visible_run(run_id),
        enough=lambda run: run.state.ended,
    )


def require_ended(status: str) -> None:
    if status in UNFINISHED:
        ask_again(Pending(status=status))


class After(Waiting):
    after: int = Field(-1, ge=-1, le=LARGEST_INTEGER, description="Only epochs later than this.")


def reader_after(run_id: str, epoch: int, seconds: float) -> RunReader:
    """Wait up to `seconds` for the run to get past `epoch`, or to end."""
    run = access.visible_run(run_id)
    if seconds and not (run.state.ended or run.epochs > epoch + 1):
        run = lab().waiters.poll(
            access.caller(),
            seconds,
            [run_id, run.computation],
            look=lambda: access.visible_run(run_id),
            enough=lambda run: run.state.ended or run.epochs > epoch + 1,
        )
    return RunReader(lab().store, run)
