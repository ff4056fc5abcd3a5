"""PCA and kernel PCA. They go through the same queue as runs."""

from typing import Any

import numpy as np
from flask import Response
from flask_restx import Namespace, Resource

from fnnlab_service.api import access
from fnnlab_service.api.endpoint import Waiting, endpoint
from fnnlab_service.api.following import MAY_WAIT, WhoseWork, idempotency_key, require_ended
from fnnlab_service.api.predictions import NewRows
from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import send_json
from fnnlab_service.studies.projection_findings import projection_findings
from fnnlab_service.studies.projections import ProjectionReader, plan_projection
from fnnlab_service.tables.new_rows import rows_from_cells
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.findings import Findings
from fnnlab_shared.specs.projections import Projected, ProjectionRequest, ProjectionState
from fnnlab_shared.specs.replies import Page
from fnnlab_shared.specs.summary import UNFINISHED

ns = Namespace("topics")


def _reader(projection_id: str, wait: float = 0) -> ProjectionReader:
    stored = lab().waiters.poll(
        access.caller(),
        wait,
        [projection_id],
        look=lambda: access.visible_projection(projection_id),
        enough=lambda found: found.state.status not in UNFINISHED,
    )
    return ProjectionReader(lab().store, stored)


@ns.route("/projections")
class Projections(Resource):
    @endpoint(ProjectionState, status=202, idempotent=True)
    def post(self, body: ProjectionRequest) -> Response:
        """Submit a PCA or a kernel PCA."""
        plan = plan_projection(body, lab().settings, access.usable_dataset)
        [made] = lab().store.submit.runs([(access.as_owner(), plan)], idempotency_key(body))
        return send_json(_reader(made).reply(), 202, f"/projections/{made}")

    @endpoint(Page[ProjectionState])
    def get(self, query: WhoseWork) -> Page[ProjectionState]:
        """List projections, newest first."""
        runs = lab().store.runs
        ids, total, following = query.page("projections")
        items = [each.state for each in runs.projections(ids)]
        return Page[ProjectionState](items=items, total=total, next=following)


@ns.route("/projections/<projection_id>")
class Projection(Resource):
    @endpoint(ProjectionState)
    def get(self, projection_id: str, query: Waiting) -> dict[str, Any]:
        """Get a projection with its results, or wait for it to end."""
        return _reader(projection_id, query.wait).reply()

    @endpoint(None, status=204)
    def delete(self, projection_id: str) -> None:
        """Delete a projection for good."""
        access.require_right_to_delete(access.visible_projection(projection_id).owner)
        lab().store.runs.delete("run", projection_id)


@ns.route("/projections/<projection_id>/cancel")
class ProjectionCancel(Resource):
    @endpoint(ProjectionState)
    def post(self, projection_id: str) -> dict[str, Any]:
        """Cancel a projection that has not ended."""
        lab().store.runs.cancel([access.visible_projection(projection_id).state.id])
        return _reader(projection_id).reply()


@ns.route("/projections/<projection_id>/project")
class Project(Resource):
    @endpoint(Projected)
    def post(self, projection_id: str, body: NewRows) -> dict[str, Any]:
        """Project new rows."""
        reader = _reader(projection_id)
        with np.errstate(all="ignore"):
            scores, rebuilt = reader.project(rows_from_cells(reader.cloud.features, body.inputs))
        if not all(np.isfinite(each).all() for each in (scores, rebuilt) if each is not None):
            raise Invalid(_("These values are too large to compute with."), field="inputs")
        return {"scores": scores, "reconstruction": rebuilt}


@ns.route("/projections/<projection_id>/findings")
class ProjectionFindings(Resource):
    @endpoint(Findings, also=MAY_WAIT)
    def get(self, projection_id: str, query: Waiting) -> Findings:
        """Get what the projection shows, as text and pictures."""
        reader = _reader(projection_id, query.wait)
        require_ended(reader.state.status)
        return projection_findings(reader)
