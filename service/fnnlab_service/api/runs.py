"""Submitting, following, listing, cancelling and deleting runs."""

from flask import Response
from flask_restx import Namespace, Resource

from fnnlab_service.api import access
from fnnlab_service.api.endpoint import Waiting, endpoint
from fnnlab_service.api.following import WhoseWork, idempotency_key, run_at_its_end
from fnnlab_service.api.observing import note
from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import send_json
from fnnlab_service.store.runs import StoredRun
from fnnlab_shared.planning.resolve import resolve
from fnnlab_shared.specs.replies import Page, RunState
from fnnlab_shared.specs.run import RunRequest

ns = Namespace("runs")


def state_of(run: StoredRun) -> RunState:
    return lab().store.runs.with_places([run])[0]


@ns.route("/runs")
class Runs(Resource):
    @endpoint(RunState, status=202, idempotent=True)
    def post(self, body: RunRequest) -> Response:
        """Submit a run.

        The reply shows the resolved spec. From here on, the run is sure to reach a final status.
        """
        plan = resolve(body, lab().settings, access.usable_dataset)
        [run_id] = lab().store.submit.runs([(access.as_owner(), plan)], idempotency_key(body))
        note(run_id=run_id)
        return send_json(state_of(access.visible_run(run_id)), 202, f"/runs/{run_id}")

    @endpoint(Page[RunState])
    def get(self, query: WhoseWork) -> Page[RunState]:
        """List runs, newest first."""
        runs = lab().store.runs
        ids, total, following = query.page("runs")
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
        access.require_right_to_delete(access.visible_run(run_id).owner)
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
