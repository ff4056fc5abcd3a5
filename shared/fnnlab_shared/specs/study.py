"""Studies: one run for each combination of some settings, and how the runs compare."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache, reduce
from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from fnnlab_shared.maths.losses import LOSSES
from fnnlab_shared.specs.base import Reply, Request, parse
from fnnlab_shared.specs.kinds import kind_of, shared_out
from fnnlab_shared.specs.replies import RunState
from fnnlab_shared.specs.run import Count, Generator, Plural, RunRequest, merged, nested
from fnnlab_shared.specs.summary import Status

Metric = Literal["accuracy", "cce", "mse", "rmse", "mae", "r2"]
SWEEP_SPLIT = {"split": {"validation": 0.2, "test": 0.2}}


class StudyRequest(Request):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"base": {"dataset": "ce-vs-mse"}, "vary": {"loss": ["cce", "mse"]}}]
        }
    )

    base: RunRequest
    vary: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(
        {}, description="Values to try, by dotted path, such as `training.l2`."
    )
    seeds: Count | None = Field(None, description="Repeat with so many seeds, from the base's on.")
    folds: Plural | None = Field(None, description="Cross-validate.")
    samples: Plural | None = Field(
        None, description="For bias and variance: fit so many fresh samples of a known function."
    )
    metric: Metric | None = Field(None, description="Accuracy for classes, and else RMSE.")
    choose: bool | None = Field(
        None,
        description="Hide the test rows from the members, and score them once for the best "
        "setting. By default it does so if there are folds, or validation rows and several "
        "settings.",
    )

    @model_validator(mode="after")
    def _is_a_study(self) -> Self:
        if not (self.vary or self.seeds or self.folds or self.samples):
            raise ValueError("Give vary, seeds, folds or samples")
        if self.samples and (self.folds or self.choose):
            raise ValueError("Fresh samples have no validation rows, so no folds and no choice")
        return self


class Design(Reply):
    """A study has a run for each repeat of each combination in `vary`, in that order."""

    vary: dict[str, list[Any]]
    repeats: list[dict[str, Any]]
    folds: int | None
    samples: int | None
    chooses: bool
    metric: Metric


class Member(Reply):
    settings: dict[str, Any]
    run: RunState


class Spread(Reply):
    mean: float
    deviation: float | None = Field(description="The sample's standard deviation.")


class Difference(Reply):
    """This setting's score less the best one's, paired by repeat, with a 95% interval."""

    mean: float
    low: float
    high: float
    pairs: int
    losses: int = Field(description="The pairs in which this setting did worse.")


class Setting(Reply):
    settings: dict[str, Any]
    runs: list[str]
    finished: int = Field(description="Only these runs count. To be the best, all must finish.")
    train: Spread | None
    validation: Spread | None
    test: Spread | None
    difference: Difference | None


class Statistics(Reply):
    metric: Metric
    part: Literal["train", "validation", "test"] = Field(description="That `best` is judged on.")
    settings: list[Setting]
    best: int | None = Field(description="A position in `settings`.")


class Comparison(Reply):
    members: list[Member]
    leader: str | None = Field(
        description="The run with the highest training accuracy or R², or that got there first. "
        "Unless all are networks: with the highest final score, on held-out rows if there are any. "
        "Null for a tie, and until all runs have ended."
    )
    caveat: str = Field("", description="Between losses: what the optimiser has to do with it.")
    statistics: Statistics | None = Field(description="Once all members have ended.")
    final: RunState | None = Field(
        description="Of a study that chooses: the run with the test rows."
    )


class StudyState(Design):
    id: str
    status: Status
    runs: list[str]
    created: datetime
    comparison: Comparison | None = Field(None, description="Only when one study is asked for.")


class Band(Reply):
    mean: list[float]
    deviation: list[float] | None


class Curve(Reply):
    setting: int
    epoch: list[int] = Field(description="Up to 150, denser early on.")
    train: Band
    validation: Band | None = None
    test: Band | None = None


class Curves(Reply):
    metric: Metric
    settings: list[Curve]


class Coefficients(Reply):
    inputs: list[str]
    settings: list[int]
    weights: list[list[float]] = Field(
        description="[setting][input], for scaled inputs and target."
    )
    bias: list[float]


class Decomposition(Reply):
    """Mean squared errors in original units, over an even grid from −1 to 1."""

    setting: int
    bias2: float
    variance: float
    noise: float
    test_error: float = Field(description="Measured against newly drawn noisy targets.")
    train_error: float
    x: list[float] = Field(description="With two features, the curves run along x2 ≈ 0.54.")
    truth: list[float]
    mean: list[float]
    fits: list[list[float]]


class BiasVariance(Reply):
    settings: list[Decomposition]


def common_base(base: dict[str, Any], vary: dict[str, list[Any]]) -> dict[str, Any]:
    """To start from the same weights as a run with BCE, one with MSE needs its output too."""
    losses = vary.get("loss", [])
    with_bce = "bce" in losses and all(str(loss) in LOSSES["sigmoid"] for loss in losses)
    return merged(nested("architecture.output", "sigmoid"), base) if with_bce else base


def member_request(
    base: dict[str, Any], vary: dict[str, list[Any]], *layers: dict[str, Any]
) -> RunRequest:
    """`base` with changes by dotted path. Where kinds are compared, each gets its own settings."""
    asked = reduce(merged, (nested(*change) for layer in layers for change in layer.items()), base)
    kinds = [kind_of(nested(p, v)) for p in ("model", "model.kind") for v in vary.get(p, ())]
    return parse(RunRequest, shared_out(asked, kinds))


def combinations(vary: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(vary, values, strict=True)) for values in product(*vary.values()))


def study_status(runs: Sequence[RunState]) -> Status:
    statuses = {run.status for run in runs}
    if statuses == {"queued"}:
        return "queued"
    if not all(run.ended for run in runs):
        return "running"
    if "failed" in statuses:
        return "failed"
    return "cancelled" if "cancelled" in statuses else "finished"


def is_a_race(runs: Sequence[RunState]) -> bool:
    """Networks race to fit their training rows. For one neighbour, that is no feat.

    Augmentation is meant to make it harder.
    """
    alike = all(run.spec.augment == runs[0].spec.augment for run in runs)
    return alike and all(run.spec.takes("loss") for run in runs)


def leader(runs: Sequence[RunState]) -> str | None:
    if not all(run.ended for run in runs):
        return None
    scores = {
        run.id: run.summary.merit if is_a_race(runs) else (run.summary.judged[1].score, 0)
        for run in runs
        if run.summary
    }
    top = max(scores.values(), default=None)
    best = [run for run, score in scores.items() if score == top]
    return best[0] if len(best) == 1 else None


@cache
def setting_paths() -> list[str]:
    paths = []
    for name, field in RunRequest.model_fields.items():
        section = Generator() if name == "generator" else field.default
        keys = type(section).model_fields if isinstance(section, BaseModel) else ()
        paths += [name, *(f"{name}.{key}" for key in keys)]
    return paths
