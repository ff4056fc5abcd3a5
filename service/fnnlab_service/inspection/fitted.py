"""A model together with its examples: what it says, and what it consists of."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fnnlab_shared.datasets.catalogue import Dataset
from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.datasets.splits import ROW_USES, SEALED, TRAIN
from fnnlab_shared.errors import Invalid, NotFound
from fnnlab_shared.i18n import _, number
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.scaling import SILENCING
from fnnlab_shared.models import new_model
from fnnlab_shared.models.network import Network
from fnnlab_shared.planning.cost import Cost
from fnnlab_shared.planning.resolve import complete, found_dataset, weigh
from fnnlab_shared.specs.base import parse
from fnnlab_shared.specs.limits import Limits, at_most
from fnnlab_shared.specs.run import Architecture, Derived, RunRequest, merged

ROWS_AT_ONCE = 8192
VALUES_IN_A_PAGE = 400_000
MOST_UNTRAINED_WEIGHTS = 100_000


class FittedModel:
    def __init__(self, examples: Examples, saved: bytes | None = None, epoch: int = 0) -> None:
        self.examples, self.epoch, self.predictor = examples, epoch, new_model(examples)
        self.spec, self.chosen = examples.spec, examples.selection
        if saved is None:
            self.predictor.start()
        else:
            self.predictor.load(saved)

    @property
    def network(self) -> Network:
        """For what only a network has: layers, gradients and ONNX."""
        if not isinstance(self.predictor, Network):
            raise NotFound(_("This run's model is not a network."))
        return self.predictor

    @classmethod
    def untrained(
        cls, request: RunRequest, limits: Limits, find: Callable[[str], Dataset | None]
    ) -> "FittedModel":
        """With the spec's own initial weights, or its seed's. Heaviside units are allowed."""
        if request.model.kind != "network":
            detail = _("Only a network can be followed without a run.")
            raise Invalid(detail, field="model.kind", choices=["network"])
        if found_dataset(request.dataset, find).tuned:  # its usual network is too large to follow
            small = {"architecture": {"hidden": Architecture().hidden}}
            request = parse(RunRequest, merged(small, request.model_dump(exclude_unset=True)))
        dataset, table, spec = complete(request, limits, find)
        cost, _data = weigh(dataset, table, spec, limits)
        at_most(MOST_UNTRAINED_WEIGHTS, cost.weights, _("weights"), "architecture.hidden")
        return cls(Examples(table, spec))

    def training_scores(self, limits: Limits) -> dict[str, float | None]:
        training = np.flatnonzero(self.examples.parts == TRAIN)
        most = int(limits.max_step_seconds / Cost.of(self.examples).forward_seconds(1))
        at_most(most, len(training), _("rows"), "split.train")
        loss = float(self.losses(training).mean())
        if not np.isfinite(loss):
            raise Invalid(_("These values are too large to compute with."), field="initial_weights")
        if not self.chosen.classes:
            return {"loss": loss, "accuracy": None}
        right = self.decisions(training) == self.chosen.targets[training]
        return {"loss": loss, "accuracy": float(right.mean())}

    def describe(self) -> dict[str, Any]:
        examples, layers = self.examples, self.predictor.weight_layers()
        if not layers:
            raise NotFound(_("This run's model has no weights. See its explanation."))
        return {
            "epoch": self.epoch,
            "inputs": examples.input_names,
            "scaling": vars(examples.encoding.scaling),
            "target_scaling": None if self.chosen.classes else vars(examples.target_scaling),
            "equation": self._equation(),
            "layers": [
                {
                    "weights": each[:, :-1].copy(),
                    "bias": each[:, -1].copy(),
                    "activation": name,
                }
                for each, name in layers
            ],
        }

    def _equation(self) -> str | None:
        examples, [(layer, _name), *more] = self.examples, self.predictor.weight_layers()
        if more or self.spec.task != "regression" or self.spec.derived != Derived():
            return None
        # y = (Σ w (x − offset) / scale + b) · the target's scale + its offset
        scaling, target = examples.encoding.scaling, examples.target_scaling
        slopes = layer[0, :-1] / scaling.scale * target.scale * (scaling.scale != SILENCING)
        intercept = target.undo(layer[0, -1:])[0] - slopes @ scaling.offset
        names = (f"[{name}]" if " = " in name else name for name in examples.input_names)
        terms = [(w, f" · {name}") for w, name in zip(slopes, names, strict=True) if w]
        text = " ".join(
            f"{'−' if w < 0 else '+'} {number(abs(w), '.6g')}{name}"
            for w, name in [*terms, (intercept, "")]
        )
        return f"{self.spec.target} = {text.removeprefix('+ ')}"

    def answer(self, rows: Floats) -> dict[str, Any]:
        """For (rows, features) in original units: logits, outputs and the prediction of each."""
        logits, outputs, classes = [], [], []
        for start in range(0, len(rows) or 1, ROWS_AT_ONCE):
            some = self.chosen.filled(rows[start : start + ROWS_AT_ONCE])
            inputs = self.examples.encoding.apply(some, self.spec.dtype)
            some_logits, some_outputs, some_classes = self.predictor.predict(inputs)
            logits.append(some_logits.T)
            outputs.append(self.examples.in_original_units(some_outputs).T)
            classes.append(some_classes)
        values = np.ascontiguousarray(np.concatenate(outputs))
        predicted: Any = [None] * len(rows) if self.spec.task == "autoencoder" else values[:, 0]
        if self.chosen.classes:
            predicted = self._named(np.concatenate(classes))
        return {
            "logits": np.ascontiguousarray(np.concatenate(logits)),
            "outputs": values,
            "predicted": predicted,
        }

    def losses(self, which: Integers) -> Floats:
        return np.concatenate([self.predictor.losses(*each) for each in self._pieces(which)])

    def decisions(self, which: Integers) -> Integers:
        return np.concatenate([self.predictor.predict(x)[2] for x, _y in self._pieces(which)])

    def _pieces(self, which: Integers) -> Iterator[tuple[Floats, np.ndarray]]:
        return map(self.examples.rows, np.array_split(which, len(which) // ROWS_AT_ONCE + 1))

    def select(
        self,
        sort: str = "row",
        part: str | None = None,
        row: int | None = None,
        wrong: bool = False,
    ) -> Integers:
        chosen, keep = self.chosen, self.examples.parts != SEALED
        if part:
            keep &= self.examples.parts == ROW_USES.index(part)
        if row is not None:
            keep &= chosen.source_rows + 1 == row
        which = np.flatnonzero(keep)
        if wrong and chosen.classes:
            which = which[self.decisions(which) != chosen.targets[which]]
        if "loss" in sort:
            which = which[np.argsort(self.losses(which), kind="stable")]
        return which[::-1] if sort.startswith("-") else which

    def rows(self, limit: int, offset: int = 0, **selection: Any) -> dict[str, Any]:
        """A page of predictions."""
        columns = self.columns(offset, limit, **selection)
        about = {name: columns.pop(name) for name in ("epoch", "classes", "total")}
        columns["inputs"] = map(list, zip(*columns["inputs"], strict=True))
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return about | {"rows": rows}

    def columns(self, offset: int, limit: int | None = None, **selection: Any) -> dict[str, Any]:
        """The same with a list for each fact. Without a limit, the page is as long as is safe."""
        every, chosen = self.select(**selection), self.chosen
        width = len(chosen.features) + 2 * self.examples.layer_sizes[-1] + 6
        which = every[offset : offset + (limit or max(1, VALUES_IN_A_PAGE // width))]
        inputs = [
            list(map(column.shown, values)) if column.labels else values
            for column, values in zip(chosen.features, chosen.inputs[which].T.tolist(), strict=True)
        ]
        about = {"epoch": self.epoch, "classes": chosen.classes, "total": len(every)}
        facts = self.about_rows(which)
        return about | facts | {"inputs": inputs, "predicted": list(facts["predicted"])}

    def about_rows(self, which: Integers) -> dict[str, Any]:
        """A column for each fact about some of the model's own rows."""
        chosen, baseline = self.chosen, [None] * len(which)
        if chosen.classes:
            baseline = self._named(self.examples.baseline.predict(self.examples.rows(which)[0]))
        return {
            "row": chosen.source_rows[which] + 1,
            "part": [ROW_USES[part] for part in self.examples.parts[which].tolist()],
            "target": self._named(chosen.targets[which])
            if chosen.classes
            else chosen.targets[which],
            **self.answer(chosen.inputs[which]),
            "baseline": baseline,
            "loss": self.losses(which),
        }

    def _named(self, labels: Integers) -> list[Any]:
        return [self.chosen.classes[label] for label in labels.tolist()]
