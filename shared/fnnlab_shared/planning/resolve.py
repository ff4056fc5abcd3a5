"""From what a user asked for to a plan: the full spec, its data and its cost."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from fnnlab_shared.datasets.catalogue import Dataset, built_in, catalogue
from fnnlab_shared.datasets.defaults import count_inputs
from fnnlab_shared.datasets.examples import Examples, Selection
from fnnlab_shared.datasets.splits import part_sizes, parts_of, sizes_of
from fnnlab_shared.datasets.table import Table
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, translated
from fnnlab_shared.maths.encoding import count_derived
from fnnlab_shared.maths.losses import LOSSES
from fnnlab_shared.maths.optimisers import OPTIMISERS
from fnnlab_shared.planning import budget, columns
from fnnlab_shared.planning.cost import Cost
from fnnlab_shared.planning.pictures import image_of, settle_augment
from fnnlab_shared.planning.suggested import suggested_for, usual_task
from fnnlab_shared.results.progress import ENGINE_VERSION
from fnnlab_shared.specs.bandits import BanditSpec
from fnnlab_shared.specs.base import parse
from fnnlab_shared.specs.kinds import KINDS, kind_of, kinds_taking, paths_in, takes, without
from fnnlab_shared.specs.limits import Limits, at_most
from fnnlab_shared.specs.projections import ProjectionSpec
from fnnlab_shared.specs.replies import RunData
from fnnlab_shared.specs.run import Derived, RunRequest, RunSpec, check_shapes, merged


@dataclass(frozen=True)
class Work:
    """What the queue needs to know of a run, a projection or a bandit."""

    spec: RunSpec | ProjectionSpec | BanditSpec
    table: Table
    data: RunData
    seconds: float
    stored_bytes: int
    checkpoint_bytes: int
    replay_to: int | None = None

    @cached_property
    def key(self) -> str:
        """Plans with the same key give the same bits, so they share one computation."""
        spec = self.spec.model_dump_json(exclude={"dataset", "generator"})  # the digest says it all
        facts = (ENGINE_VERSION, self.table.digest, spec, self.replay_to)
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Plan(Work):
    spec: RunSpec
    weights: int = 0


def resolve(
    request: RunRequest, limits: Limits, find: Callable[[str], Dataset | None] = built_in
) -> Plan:
    dataset, table, spec = complete(request, limits, find)
    if spec.architecture.activation == "heaviside":
        detail = _(
            "A Heaviside unit has no slope, so the gradient is zero and nothing could be learnt. "
            "Set its weights by hand, or train with sigmoid, which is a smooth step."
        )
        raise Invalid(detail, field="architecture.activation")
    if spec.training.patience and not spec.split.validates:
        detail = _("Early stopping watches the validation part. Set split.validation too.")
        raise Invalid(detail, field="training.patience")
    cost, data = weigh(dataset, table, spec, limits)
    cost = budget.fit(cost, request, limits)
    stored = cost.stored_bytes + (len(table.packed) if spec.generator else 0)
    sizes = stored, cost.checkpoint_bytes
    return Plan(cost.spec, table, data, cost.seconds, *sizes, weights=cost.weights)


def _for_its_kind(asked: dict[str, Any]) -> dict[str, Any]:
    """Refuses a setting of another kind of model. Null is the same as none."""
    kind = kind_of(asked)
    for path in (path for path in paths_in(asked) if not takes(kind, path)):
        detail = _(
            "This setting does not apply to the model “{kind}”, only to: {others}.",
            kind=translated(KINDS[kind].title),
            others=", ".join(translated(KINDS[each].title) for each in kinds_taking(path)),
        )
        raise Invalid(detail, field=path)
    model = {key: value for key, value in asked.get("model", {}).items() if value is not None}
    return without(asked | {"model": model}, lambda path: not takes(kind, path))


def _check_kind(spec: RunSpec) -> None:
    if spec.training.optimizer == "exact" and spec.task == "classification":
        detail = _(
            "An exact solution predicts a number, and {name!r} holds classes. Choose another "
            "target.",
            name=spec.target,
        )
        raise Invalid(detail, field="target")
    if spec.training.optimizer == "exact" and (
        spec.task != "regression" or spec.architecture.hidden
    ):
        detail = _("Only a regression with no hidden layer can be solved exactly.")
        raise Invalid(detail, field="training.optimizer", choices=list(OPTIMISERS))
    if spec.task == "autoencoder":
        if not spec.architecture.hidden:
            detail = _("An autoencoder needs a hidden layer. The narrowest is its bottleneck.")
            raise Invalid(detail, field="architecture.hidden")
        if len(spec.features) < 2 or spec.derived != Derived():
            detail = _("An autoencoder needs two features or more, and takes no derived ones.")
            raise Invalid(detail, field="features")


def complete(
    request: RunRequest, limits: Limits, find: Callable[[str], Dataset | None]
) -> tuple[Dataset, Table, RunSpec]:
    """Fill in what is open: from the dataset's suggestions, the table, and the defaults."""
    dataset = found_dataset(request.dataset, find)
    asked = {k: v for k, v in request.model_dump(exclude_unset=True).items() if v is not None}
    asked = _for_its_kind(asked)
    first = parse(RunRequest, merged(dataset.suggested, asked))
    budget.check_sizes(first, limits)
    table = dataset.table(first.generator, limits)
    target = table.column(first.target or "", "target")
    task = request.task or usual_task(dataset, target)
    if task != "classification" and not takes(request.model.kind, "loss"):
        detail = _(
            "Only a network gives numbers. If {name!r} holds classes, set task to classification.",
            name=target.name,
        )
        raise Invalid(detail, field="model.kind", choices=kinds_taking("loss"))

    settings = merged(suggested_for(dataset, table, target, task, asked), asked)
    if settings.get("training", {}).get("optimizer") == "exact":  # it takes one step
        settings["training"] |= {"epochs": 1, "batch_size": None, "patience": None}
    settled = columns.settle(parse(RunRequest, settings), table, target, task)
    spec = parse(RunSpec, merged(settings, settled) | {"dataset": dataset.id})
    _check_kind(spec)
    return dataset, table, settle_augment(dataset, spec, asked)


def found_dataset(name: str, find: Callable[[str], Dataset | None]) -> Dataset:
    if dataset := find(name):
        return dataset
    detail = _("There is no dataset {name!r}.", name=name)
    raise Invalid(detail, field="dataset", choices=list(catalogue()))


def weigh(dataset: Dataset, table: Table, spec: RunSpec, limits: Limits) -> tuple[Cost, RunData]:
    """Check that the chosen rows can be learnt from, and how much work they are."""
    chosen = Selection.of(table, spec)
    rows, classes = len(chosen.targets), len(chosen.classes)
    if not rows:
        raise Invalid(_("No row has a value in every chosen column."), field="features")
    if spec.task != "autoencoder" and chosen.targets.min() == chosen.targets.max():
        raise Invalid(_("The target has the same value in every row."), field="target")
    at_most(limits.max_classes, classes, _("classes"), "target")
    if spec.architecture.output == "sigmoid" and classes != 2:
        detail = _("A sigmoid output and BCE are for two classes; here are {count}.", count=classes)
        raise Invalid(detail, field="loss", choices=list(LOSSES["softmax"]))

    inputs = count_inputs(chosen.features)
    at_most(limits.max_columns, inputs, _("inputs"), "features")
    inputs += count_derived(chosen.is_category.count(False), spec.derived.degree, spec.derived.sine)
    at_most(limits.max_columns, inputs, _("inputs"), "derived.degree")
    at_most(limits.max_input_values, rows * inputs, _("input values"), "features")
    if spec.split.by or spec.split.only_training:
        sizes = sizes_of(parts_of(table, chosen.source_rows, chosen.strata, spec.split, spec.seed))
    else:
        sizes = part_sizes(spec.split, rows, classes or 1)
    if spec.initial_weights is not None:
        check_shapes(spec.initial_weights, Examples(table, spec).layer_sizes)

    data = data_of(dataset, spec.features, chosen.classes, sizes, len(table) - rows)
    return Cost.estimate(spec, inputs, classes, sizes), data


def data_of(
    dataset: Dataset, features: list[str], classes: list[str], rows: dict[str, int], dropped: int
) -> RunData:
    return RunData(
        title=dataset.title,
        credit=dataset.credit,
        uploaded=dataset.uploaded,
        image=image_of(dataset, features),
        classes=classes,
        rows=rows,
        dropped_rows=dropped,
    )


def replay_plan(table: Table, examples: Examples, data: RunData, epoch: int) -> Plan:
    """Training a stored run again, as far as `epoch`, to draw that one frame."""
    cost = Cost.of(examples)
    stored = cost.frame_bytes + cost.checkpoint_bytes
    seconds = epoch * cost.epoch_seconds
    return Plan(examples.spec, table, data, seconds, stored, cost.checkpoint_bytes, replay_to=epoch)
