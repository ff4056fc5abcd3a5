"""The spec of a run: everything that decides its result."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import ConfigDict, Field, field_validator, model_serializer, model_validator

from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Formula
from fnnlab_shared.maths.losses import LOSSES, OUTPUTS, is_wrong
from fnnlab_shared.specs.base import WHOLE, Request
from fnnlab_shared.specs.choices import CHOICES
from fnnlab_shared.specs.kinds import KINDS, STAND_INS, Kind, kind_of, kinds_taking, takes, without

if TYPE_CHECKING:
    ActivationName = str
    OutputName = str
    LossName = str
    OptimizerName = str
    KindName = str
    CriterionName = str
else:
    ActivationName, OutputName = Literal[*CHOICES["activation"]], Literal[*OUTPUTS]
    LossName, OptimizerName = Literal[*CHOICES["loss"]], Literal[*CHOICES["optimizer"]]
    KindName, CriterionName = Literal[*KINDS], Literal[*CHOICES["criterion"]]
Normalize = Literal["minmax", "standard", "tempered", "common", "none"]
Missing = Literal["fill", "drop"]
Task = Literal["classification", "regression", "autoencoder"]

LARGEST_INTEGER = 2**53 - 1  # beyond this, JavaScript would read another number
LARGEST_FACTOR = 1e30  # still a float32

Count = Annotated[int, Field(ge=1, le=LARGEST_INTEGER), WHOLE]
Seed = Annotated[int, Field(ge=0, le=LARGEST_INTEGER), WHOLE]
Plural = Annotated[int, Field(ge=2, le=LARGEST_INTEGER), WHOLE]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Weight = Annotated[float, Field(ge=-1e6, le=1e6)]


def _optional_unless_common(section: str) -> ConfigDict:
    """A spec is written without the settings that its kind does not take."""

    def loosen(schema: dict[str, Any]) -> None:
        names = schema.get("required", ())
        schema["required"] = [n for n in names if kinds_taking(section + n) == list(KINDS)]

    return ConfigDict(json_schema_extra=loosen)


class ModelSettings(Request):
    """A setting that a kind does not take is refused. Only a network predicts numbers."""

    model_config = _optional_unless_common("model.")

    kind: KindName = "network"
    k: Annotated[int, Field(ge=1, le=500), WHOLE] | None = Field(
        None, description="How many neighbours vote. The epochs are 1 to k."
    )
    depth: Annotated[int, Field(ge=1, le=40), WHOLE] | None = Field(
        None, description="Of a tree, at most. Each epoch is one level."
    )
    criterion: CriterionName | None = Field(None, description="What a tree's questions lower.")
    shuffle: bool | None = Field(
        None, description="A perceptron takes the rows in the seed's order, and not the table's."
    )


class Architecture(Request):
    hidden: list[Count] = Field([16], description="Units in each hidden layer; [] for none.")
    activation: ActivationName = Field("relu", description="heaviside cannot be trained.")
    output: OutputName | None = Field(None, description="Follows from the task and the loss.")


class Split(Request):
    """Below 1 a size is a share, otherwise a number of rows."""

    validation: float = Field(0.0, ge=0, le=LARGEST_INTEGER)
    test: float = Field(0.0, ge=0, le=LARGEST_INTEGER)
    train: Annotated[float, Field(gt=0, le=LARGEST_INTEGER)] | None = Field(
        None, description="Use only so many of the remaining rows. The rows held out stay the same."
    )

    folds: Annotated[int, Field(ge=2, le=1000), WHOLE] | None = Field(
        None, description="Deal the rows that are not for testing into so many folds."
    )
    fold: Count = Field(1, description="With `folds`, the one that is the validation part.")
    seed: Seed | None = Field(None, description="For the split, in place of the run's.")
    score_test: bool = Field(True, description="False: the test rows are set aside, unseen.")
    by: Name | None = Field(
        None, description="A column, such as the writer. Rows with one value stay in one part."
    )
    only_training: Name | None = Field(
        None, description="A column. Rows with 1 there are never held out, nor counted in a share."
    )

    @property
    def validates(self) -> bool:
        return bool(self.validation or self.folds)

    @field_validator("validation", "test", "train")
    @classmethod
    def _share_or_count(cls, size: float | None) -> float | None:
        if size and size >= 1 and size % 1:
            raise ValueError(_("A size is a share below 1 or a whole number of rows."))
        return size


class Derived(Request):
    """More inputs, made from the number features after scaling."""

    degree: Annotated[int, Field(ge=1, le=30), WHOLE] = Field(
        1, description="All powers and products up to this degree."
    )
    sine: bool = Field(False, description="sin(π x) of each.")


class Augment(Request):
    """Each step sees its training pictures changed by chance, by up to so much either way."""

    enabled: bool = True
    shift: float = Field(0.05, ge=0, le=0.5, description="As a share of the picture's side.")
    turn: float = Field(12.0, ge=0, le=180, description="In degrees.")
    slant: float = Field(0.3, ge=0, le=1, description="So far sideways for each pixel up.")
    scale: float = Field(0.2, ge=0, le=0.5, description="As a share of the width, and the height.")
    bend: float = Field(0.15, ge=0, le=0.5, description="At the edge, as a share of the side.")


class Training(Request):
    model_config = _optional_unless_common("training.")

    epochs: Count = 300
    optimizer: OptimizerName = Field("adam", description="`exact` solves a linear regression.")
    learning_rate: float = Field(0.01, gt=0, le=LARGEST_FACTOR)
    decay: bool = Field(False, description="The rate falls evenly to 0 by the last step.")
    batch_size: Count | None = Field(None, description="Rows in one step; null for all of them.")
    l1: float = Field(0.0, ge=0, le=LARGEST_FACTOR)
    l2: float = Field(0.0, ge=0, le=LARGEST_FACTOR)
    penalize_bias: bool = False
    patience: Count | None = Field(
        None, description="Stop when the validation loss has not improved for this many epochs."
    )


class Heatmaps(Request):
    resolution: Plural = Field(100, description="Cells along each side.")
    frames: Annotated[int, Field(ge=0, le=LARGEST_INTEGER), WHOLE] | Literal["all"] = Field(
        30,
        description="How many epochs get a frame, besides the first with 100% accuracy. With 0, "
        "only the last and the best weights are kept, and a heatmap is drawn on request.",
    )
    axes: Annotated[list[Name], Field(min_length=1, max_length=2)] | None = Field(
        None, description="The features across and up. The rest stay at their training medians."
    )


class Generator(Request):
    """How to draw a generated dataset. Its seed is apart from the run's."""

    size: Annotated[int, Field(ge=4, le=LARGEST_INTEGER), WHOLE] = Field(
        400, description="Number of rows."
    )
    noise: float = Field(0.05, ge=0, le=10, description="Standard deviation of the noise.")
    seed: Seed = 0
    classes: Plural = Field(2, description="Only blobs and spiral vary.")
    formula: Annotated[str, Field(max_length=1000)] | None = Field(
        None, description="For the dataset `formula`, such as `x1^2 + x2^2 < 0.5` or `sin(3*x1)`."
    )


class LayerWeights(Request):
    weights: list[list[Weight]] = Field(description="[unit][input]")
    bias: list[Weight]


class RunRequest(Request):
    """Only `dataset` is needed. The dataset's suggestions come before the defaults shown here."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"dataset": "ce-vs-mse", "loss": "cce", "seed": 42}]}
    )

    dataset: Name
    generator: Generator | None = None
    features: Annotated[list[Name], Field(min_length=1)] | None = None
    leave_out: list[Name] | None = Field(
        None, description="Columns to take out of the features. A resolved spec has done so."
    )
    target: Name | None = None
    task: Task | None = Field(None, description="Follows from the target unless it is given.")
    letter_case: Literal["distinct", "ignore"] | None = Field(
        None, description="Needed if a chosen column has common spellings such as AA, Aa and aa."
    )
    missing: Missing | None = Field(
        None,
        description="A feature's gaps get its training median or commonest category, or their "
        "rows are dropped. An upload is filled if dropping would lose over 3% of its rows.",
    )
    normalize: Normalize = "minmax"
    derived: Derived = Derived()
    augment: Augment = Field(Augment(enabled=False), description="Only for pictures.")
    split: Split = Split()
    model: ModelSettings = ModelSettings()
    architecture: Architecture = Architecture()
    initial_weights: list[LayerWeights] | None = Field(None, description="In place of random ones.")
    loss: LossName | None = Field(None, description="cce for classes, mse for regression.")
    seed: Seed = 42
    training: Training = Training()
    heatmaps: Heatmaps = Heatmaps()


class ResolvedArchitecture(Architecture):
    output: OutputName


class ResolvedHeatmaps(Heatmaps):
    axes: list[Name]


class RunSpec(RunRequest):
    """A request with nothing left open. Submitting it again gives the same run."""

    model_config = _optional_unless_common("")

    features: list[Name]
    target: Name
    task: Task
    missing: Missing = "drop"
    architecture: ResolvedArchitecture
    loss: LossName
    heatmaps: ResolvedHeatmaps

    @model_validator(mode="before")
    @classmethod
    def _with_stand_ins(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return given | {p: each for p, each in STAND_INS.items() if not takes(kind_of(given), p)}

    @model_serializer(mode="wrap")
    def _only_what_applies(self, serialise):  # type: ignore[no-untyped-def]  # or the schema is lost
        return without(serialise(self), lambda path: not self.takes(path))

    def takes(self, path: str) -> bool:
        return takes(self.model.kind, path)

    @property
    def kind(self) -> Kind:
        return KINDS[self.model.kind]

    @property
    def last_epoch(self) -> int:
        return self.kind.last_epoch(self)

    @property
    def row_loss(self) -> Formula:
        """A kind that minimises no loss is measured by the rows that it gets wrong."""
        return LOSSES[self.architecture.output][self.loss].value if self.takes("loss") else is_wrong

    @property
    def activations(self) -> list[str]:
        """Of each layer, the output layer included."""
        shape = self.architecture
        return [*[shape.activation] * len(shape.hidden), shape.output]

    def layer_sizes(self, inputs: int, classes: int) -> tuple[int, ...]:
        one_for_each = self.architecture.output == "softmax" if self.takes("loss") else classes > 2
        outputs = classes if one_for_each else 1
        return (
            inputs,
            *self.architecture.hidden,
            inputs if self.task == "autoencoder" else outputs,
        )

    @property
    def dtype(self) -> str:
        """Only descent is quicker for float32. An exact solution's weights can cancel in it."""
        descends = self.takes("training.optimizer") and self.training.optimizer != "exact"
        return "float32" if descends else "float64"

    @property
    def stores_heatmaps(self) -> bool:
        return bool(self.heatmaps.frames) and self.task != "autoencoder"


def check_shapes(layers: Sequence[LayerWeights], sizes: Sequence[int]) -> None:
    needed = [(units, units, {inputs}) for inputs, units in pairwise(sizes)]
    if [(len(x.weights), len(x.bias), set(map(len, x.weights))) for x in layers] != needed:
        shapes = ", ".join(f"{units} × {inputs}" for inputs, units in pairwise(sizes))
        detail = _(
            "This network needs weights of {shapes}, and a bias for each row.", shapes=shapes
        )
        raise Invalid(detail, field="initial_weights")


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, section by section."""
    result = dict(base)
    for key, value in changes.items():
        both_sections = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both_sections else value
    return result


def nested(path: str, value: Any) -> dict[str, Any]:
    """("training.l2", 0.1) → {"training": {"l2": 0.1}}"""
    section, dot, key = path.partition(".")
    return {section: {key: value} if dot else value}
