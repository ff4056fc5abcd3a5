"""From a study's request to its runs: for each setting, one for each repeat."""

import math
from collections.abc import Callable, Sequence
from functools import cache, reduce
from itertools import product, starmap
from typing import Any

from fnnlab_shared.datasets.catalogue import Dataset
from fnnlab_shared.datasets.defaults import for_comparing_losses, rough_inputs
from fnnlab_shared.datasets.generators import FORMULA, FUNCTIONS
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.planning.budget import check_generated
from fnnlab_shared.planning.resolve import Plan, resolve
from fnnlab_shared.plots.palette import RUN_COLOURS
from fnnlab_shared.results.metrics import SCORES
from fnnlab_shared.specs.limits import Limits, at_most
from fnnlab_shared.specs.run import RunRequest, merged
from fnnlab_shared.specs.study import (
    Design,
    StudyRequest,
    combinations,
    common_base,
    member_request,
    setting_paths,
)

Changes = dict[str, Any]  # by dotted path
KNOWN_FUNCTIONS = [*FUNCTIONS, FORMULA]
MOST_JUDGED_WEIGHTS = 2_000_000  # of all the models of a bias and variance study
IN_SCALED_UNITS = {"regression": ("mse",), "autoencoder": ("mse", "rmse", "mae")}


def plan_study(
    request: StudyRequest, limits: Limits, find: Callable[[str], Dataset | None]
) -> tuple[Design, list[Plan]]:
    for path in request.vary:
        if path not in setting_paths():
            detail = _("There is no setting {name!r}.", name=path)
            raise Invalid(detail, field="vary", choices=setting_paths())
    count = math.prod(map(len, request.vary.values()))
    count *= (request.seeds or 1) * (request.folds or 1) * (request.samples or 1)
    at_most(limits.max_study_runs, count, _("runs"), "vary")
    base = common_base(request.base.model_dump(exclude_unset=True), request.vary)
    if count > len(RUN_COLOURS):  # no figure has room for so many heatmaps
        base = merged({"heatmaps": {"frames": 0}}, base)
    find = cache(find)

    def asked(*layers: Changes) -> RunRequest:
        return member_request(base, request.vary, *layers)

    def planned(*layers: Changes) -> Plan:
        return resolve(asked(*layers), limits, find)

    settings = list(combinations(request.vary))
    check_generated(map(asked, settings), limits, "vary")
    if _leaves_descent_open(base, request.vary):
        plan = planned(settings[0])
        if plan.spec.takes("loss") and plan.spec.training.optimizer == "adam" and plan.data.classes:
            inputs = rough_inputs(plan.table.several(plan.spec.features, "features"))
            descent = for_comparing_losses(plan.data.rows["train"], inputs, plan.data.uploaded)
            base = merged(descent, base)
    repeats = _repeats(request, settings[0], planned)
    if request.samples:
        check_generated(starmap(asked, product(settings, repeats)), limits, "samples")
    firsts = [planned(setting, repeats[0]) for setting in settings]
    design = Design(
        vary=request.vary,
        repeats=repeats,
        folds=request.folds,
        samples=request.samples,
        chooses=_chooses(request, firsts),
        metric=_metric(request, firsts),
    )
    if request.samples:
        _check_samples(firsts, request.samples, limits)
    # The test rows must be the same for every member, whatever its seed, and unseen by all.
    split_seed = (
        firsts[0].spec.seed if firsts[0].spec.split.seed is None else firsts[0].spec.split.seed
    )
    sealed = {"split.seed": split_seed, "split.score_test": False} if design.chooses else {}
    for path in sealed.keys() & request.vary.keys():
        raise Invalid(_("A choice sets {name!r}, so it cannot be varied.", name=path), field="vary")
    if len(repeats) == 1 and not sealed:
        return design, firsts
    return design, [planned(each, repeat, sealed) for each, repeat in product(settings, repeats)]


def _leaves_descent_open(base: dict[str, Any], vary: dict[str, list[Any]]) -> bool:
    """It compares losses, and names no optimiser, nor a rate that is meant for the usual one."""
    named = {*vary, *(f"training.{key}" for key in base.get("training", {}))}
    chosen = named & {"training", "training.optimizer", "training.learning_rate"}
    return len(vary.get("loss", ())) > 1 and not chosen


def _repeats(request: StudyRequest, first: Changes, planned: Callable[..., Plan]) -> list[Changes]:
    ways: list[list[Changes]] = []
    if request.seeds:
        ways.append([{"seed": request.base.seed + n} for n in range(request.seeds)])
    if request.folds:
        dealt = {"split.folds": request.folds, "split.validation": 0}
        ways.append([dealt | {"split.fold": n + 1} for n in range(request.folds)])
    if request.samples:
        whole = {"split.validation": 0, "split.test": 0}
        generator = planned(first, whole).spec.generator
        if generator is None:
            raise _needs_a_function()
        ways.append(
            [whole | {"generator.seed": generator.seed + n} for n in range(request.samples)]
        )
    repeats = [reduce(dict.__or__, each, Changes()) for each in product(*ways)]
    for path in repeats[0].keys() & request.vary.keys():
        raise Invalid(
            _("The repeats set {name!r}, so it cannot be varied.", name=path), field="vary"
        )
    return repeats


def _chooses(request: StudyRequest, plans: Sequence[Plan]) -> bool:
    validates = all(plan.spec.split.validates for plan in plans)
    rows = {
        (p.table.digest, p.spec.target, p.spec.task, p.data.dropped_rows, p.spec.split.test)
        for p in plans
    }
    if request.choose and not validates:
        detail = _("A choice needs validation rows. Set split.validation, or folds.")
        raise Invalid(detail, field="choose")
    if (request.choose or (request.folds and request.choose is None)) and len(rows) > 1:
        detail = _("A choice needs the same target, rows and test part for every setting.")
        raise Invalid(detail, field="vary")
    if request.choose is not None:
        return request.choose
    return validates and len(rows) == 1 and bool(len(plans) > 1 or request.folds)


def _metric(request: StudyRequest, plans: Sequence[Plan]) -> Any:
    task, *others = {plan.spec.task for plan in plans}
    if others:
        raise Invalid(_("The runs of a study must have the same task."), field="vary")
    usable = list(SCORES[task])
    if len({plan.spec.normalize for plan in plans}) > 1:
        usable = [name for name in usable if name not in IN_SCALED_UNITS.get(task, ())]
    if request.metric and request.metric not in usable:
        raise Invalid(
            _("These runs cannot be compared by this metric."), field="metric", choices=usable
        )
    return request.metric or next(name for name in ("accuracy", "rmse", "r2") if name in usable)


def _check_samples(plans: Sequence[Plan], samples: int, limits: Limits) -> None:
    for spec in (plan.spec for plan in plans):
        if spec.dataset not in KNOWN_FUNCTIONS or (spec.task, spec.target) != ("regression", "y"):
            raise _needs_a_function()
    rows = max(plan.data.rows["train"] for plan in plans)
    at_most(limits.max_rows, samples * rows, _("rows"), "samples")
    weights = samples * sum(plan.weights for plan in plans)
    at_most(MOST_JUDGED_WEIGHTS, weights, _("weights"), "samples")


def _needs_a_function() -> Invalid:
    detail = _("Fresh samples need a regression on a known function.")
    return Invalid(detail, field="dataset", choices=KNOWN_FUNCTIONS)
