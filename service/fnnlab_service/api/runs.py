"""Submitting, following, listing, cancelling and deleting runs."""

from flask import Response, request
from flask_restx import Namespace, Resource
from pydantic import BaseModel, Field

from fnnlab_service.api import access
from fnnlab_service.api.endpoint import Paging, Waiting, ask_again, endpoint, send_json
from fnnlab_service.api.observing import note
from fnnlab_service.lab import lab
from fnnlab_shared.errors import Invalid
from fnnlab_shared.specs.findings import Pending
from fnnlab_shared.specs.replies import Page, RunState
from fnnlab_shared.specs.resolve import resolve
from fnnlab_shared.specs.run import RunRequest
from fnnlab_shared.specs.summary import UNFINISHED
from fnnlab_shared.store.runs import StoredRun
from fnnlab_shared.store.submissions import Receipt

ns = Namespace("runs")
MAY_WAIT = {202: Pending}


class WhoseWork(Paging):
    seat_id: str | None = Field(None, description="That seat's work, in place of your own.")
    class_id: str | None = Field(None, description="The work of every seat in that class.")

    def holder(self) -> str:
        if self.seat_id is not None and self.class_id is not None:
            raise Invalid("Ask for a seat or for a class, not for both.", field="seat_id")
        if self.seat_id is not None:
            return access.visible_seat(self.seat_id).id
        if self.class_id is not None:
            return access.visible_class(self.class_id).id
        return access.caller().id


def receipt(body: BaseModel) -> Receipt | None:
    key = request.headers.get("Idempotency-Key")
    return Receipt(key, request.path + body.model_dump_json(exclude_unset=True)) if key else None


def state_of(run: StoredRun) -> RunState:
    return lab().store.runs.with_places([run])[0]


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


@ns.route("/runs")
class Runs(Resource):
    @endpoint(RunState, status=202, idempotent=True)
    def post(self, body: RunRequest) -> Response:
        """Submit a run.

        The reply shows the resolved spec. From here on, the run is sure to reach a final status.
        """
        plan = resolve(body, lab().settings, access.usable_dataset)
        [run_id] = lab().store.submit.runs([(access.as_owner(), plan)], receipt(body))
        note(run_id=run_id)
        return send_json(state_of(access.visible_run(run_id)), 202, f"/runs/{run_id}")

    @endpoint(Page[RunState])
    def get(self, query: WhoseWork) -> Page[RunState]:
        """List runs, newest first."""
        runs = lab().store.runs
        ids, total, following = runs.page("runs", query.holder(), query.limit, query.cursor)
        return Page[RunState](items=runs.with_places(runs.get(ids)), total=total, next=following)


@ns.route("/runs/<run_id>")
class Run(Resource):
    @endpoint(RunState)
    def get(self, run_id: str, query: Waiting) -> RunState:
        """Get a run, or wait for it to end."""
        return state_of(run_at_its_end(run_id, query.wait))

    @endpoint(None, status=204)
    def delete(self, run_id: str) -> None:
        """Delete a run and its results for good."""
        access.visible_run(run_id)
        lab().store.runs.delete("run", run_id)


@ns.route("/runs/<run_id>/cancel")
class RunCancel(Resource):
    @endpoint(RunState)
    def post(self, run_id: str) -> RunState:
        """Cancel a run.

        It keeps the epochs that it has. A run that has already ended stays as it is.
        """
        access.visible_run(run_id)
        lab().store.runs.cancel([run_id])
        return state_of(access.visible_run(run_id))
