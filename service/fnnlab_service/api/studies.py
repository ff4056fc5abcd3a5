"""Studies: several runs submitted, followed and compared as one."""

from flask import Response
from flask_restx import Namespace, Resource

from fnnlab_service.api import access
from fnnlab_service.api.endpoint import Waiting, endpoint
from fnnlab_service.api.following import MAY_WAIT, WhoseWork, idempotency_key, require_ended
from fnnlab_service.api.observing import note
from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import send_json
from fnnlab_service.studies import series
from fnnlab_service.studies.bias_variance import bias_variance
from fnnlab_service.studies.members import plan_study
from fnnlab_service.studies.statistics import StudyResults
from fnnlab_service.studies.study_findings import study_findings
from fnnlab_shared.i18n import later
from fnnlab_shared.specs.findings import Findings
from fnnlab_shared.specs.replies import Page
from fnnlab_shared.specs.study import (
    BiasVariance,
    Coefficients,
    Comparison,
    Curves,
    Member,
    StudyRequest,
    StudyState,
    leader,
)
from fnnlab_shared.wording import caveat

ns = Namespace("studies")


@ns.route("/studies")
class Studies(Resource):
    @endpoint(StudyState, status=202, idempotent=True)
    def post(self, body: StudyRequest) -> Response:
        """Submit a run for each combination of the varied settings, and for each repeat of it.

        If any of them is refused, none is submitted.
        """
        design, plans = plan_study(body, lab().settings, access.usable_dataset)
        study_id = lab().store.submit.study(access.as_owner(), plans, design, idempotency_key(body))
        note(study_id=study_id)
        return send_json(_compared(_results(study_id)), 202, f"/studies/{study_id}")

    @endpoint(Page[StudyState])
    def get(self, query: WhoseWork) -> Page[StudyState]:
        """List studies, newest first."""
        store = lab().store
        ids, total, following = query.page("studies")
        items = [_state(StudyResults.read(store, study)) for study in store.runs.studies(ids)]
        return Page[StudyState](items=items, total=total, next=following)


@ns.route("/studies/<study_id>")
class Study(Resource):
    @endpoint(StudyState)
    def get(self, study_id: str, query: Waiting) -> StudyState:
        """Get a study with its comparison, or wait for it to end."""
        return _compared(_results(study_id, query.wait))

    @endpoint(None, status=204)
    def delete(self, study_id: str) -> None:
        """Delete a study and its runs for good."""
        access.require_right_to_delete(access.visible_study(study_id).owner)
        lab().store.runs.delete("study", study_id)


@ns.route("/studies/<study_id>/cancel")
class StudyCancel(Resource):
    @endpoint(StudyState)
    def post(self, study_id: str) -> StudyState:
        """Cancel those of a study's runs that have not ended."""
        store = lab().store
        store.submit.no_final(access.visible_study(study_id).id, later("The study was cancelled."))
        store.runs.cancel(access.visible_study(study_id).all_runs)
        return _compared(_results(study_id))


@ns.route("/studies/<study_id>/curves")
class StudyCurves(Resource):
    @endpoint(Curves, also=MAY_WAIT)
    def get(self, study_id: str, query: Waiting) -> Curves:
        """Get each setting's mean and standard deviation of the study's metric, over the epochs."""
        results = _ended(study_id, query.wait)
        curves = series.curves(lab().store, results, range(len(results.settings)))
        return Curves(metric=results.study.design.metric, settings=curves)


@ns.route("/studies/<study_id>/coefficients")
class StudyCoefficients(Resource):
    @endpoint(Coefficients, also=MAY_WAIT)
    def get(self, study_id: str, query: Waiting) -> Coefficients:
        """Get the weights of a linear model for each setting: over a penalty, their path."""
        return series.coefficients(lab().store, _ended(study_id, query.wait))


@ns.route("/studies/<study_id>/bias-variance")
class StudyBiasVariance(Resource):
    @endpoint(BiasVariance, also=MAY_WAIT)
    def get(self, study_id: str, query: Waiting) -> BiasVariance:
        """Get the fits to fresh samples, and their error taken apart."""
        return bias_variance(lab().store, _ended(study_id, query.wait))


@ns.route("/studies/<study_id>/findings")
class StudyFindings(Resource):
    @endpoint(Findings, also=MAY_WAIT)
    def get(self, study_id: str, query: Waiting) -> Findings:
        """Get what the study shows, as text and pictures."""
        return study_findings(lab().store, _ended(study_id, query.wait))


def _results(study_id: str, wait: float = 0) -> StudyResults:
    store, study = lab().store, access.visible_study(study_id)
    if wait:
        lab().waiters.poll(
            access.caller(),
            wait,
            [study_id],
            look=lambda: store.runs.is_unfinished(study.owner, study_id),
            enough=lambda unfinished: not unfinished,
        )
        study = access.visible_study(study_id)
    return StudyResults.read(store, study)


def _ended(study_id: str, wait: float) -> StudyResults:
    results = _results(study_id, wait)
    require_ended(results.status)
    return results


def _compared(results: StudyResults) -> StudyState:
    study, runs = results.study, results.runs
    lab().store.runs.with_places(list(runs.values()))
    members = [
        Member(settings=changes | repeat, run=runs[run_id].state)
        for changes, ids in zip(results.settings, results.ids, strict=True)
        for repeat, run_id in zip(study.design.repeats, ids, strict=True)
        if run_id in runs
    ]
    states = [member.run for member in members]
    comparison = Comparison(
        members=members,
        leader=leader(states),
        caveat=caveat([run.spec for run in states]),
        statistics=results.statistics() if states and all(run.ended for run in states) else None,
        final=runs[study.final].state if study.final in runs else None,
    )
    return _state(results).model_copy(update={"comparison": comparison})


def _state(results: StudyResults) -> StudyState:
    study = results.study
    return StudyState(
        id=study.id,
        status=results.status,
        runs=[run_id for run_id in study.runs if run_id in results.runs],
        created=study.created,
        **vars(study.design),
    )
