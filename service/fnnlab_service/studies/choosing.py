"""A study's last step: one run with the best setting, the only one that sees the test rows.

It is noted in the outbox when the last member ends, so it happens even if nobody is watching.
"""

import numpy as np

from fnnlab_service.store.outbox import DeliveryTry
from fnnlab_service.store.store import Store
from fnnlab_service.studies.statistics import StudyResults
from fnnlab_shared.errors import Invalid, existing
from fnnlab_shared.i18n import later
from fnnlab_shared.planning.resolve import resolve
from fnnlab_shared.specs.base import parse
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.run import RunRequest


def conclude(store: Store, limits: Limits, delivery: DeliveryTry) -> None:
    results = StudyResults.read(store, existing(store.runs.studies([delivery.subject])))
    if any(run.state.status == "cancelled" for run in results.runs.values()):
        return store.submit.no_final(results.study.id, later("The study was cancelled."))
    if not results.ranking:
        return store.submit.no_final(results.study.id, later("No setting finished all its runs."))
    try:
        plan = resolve(_final_request(results), limits, store.datasets.find)
    except Invalid:
        return store.submit.no_final(results.study.id, later("The final run would pass a limit."))
    return store.submit.final(results.study.id, results.study.owner, plan, results.ranking[0])


def _final_request(results: StudyResults) -> RunRequest:
    members = [run.state for run in results.finished(results.ranking[0]).values()]
    spec = members[0].spec.model_dump()
    spec["split"]["score_test"] = True
    if spec["split"]["folds"]:  # all folds are trained on, so nothing is left to stop early by
        spec["split"] |= {"folds": None, "fold": 1}
        if members[0].spec.takes("training.patience"):
            epochs = max(1, round(np.mean([member.epoch for member in members])))
            spec["training"] |= {"patience": None, "epochs": epochs}
    if not spec["heatmaps"]["frames"]:
        del spec["heatmaps"]["frames"]
    return parse(RunRequest, spec)
