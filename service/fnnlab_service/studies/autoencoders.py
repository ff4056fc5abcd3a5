"""An autoencoder's bottleneck, and how it compares with PCA."""

from functools import cached_property
from typing import Any

import numpy as np

from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_service.inspection.run_reader import RunReader
from fnnlab_service.studies.drawing import MOST_PICTURES, axis, mark, panel, scatter, strip
from fnnlab_shared.datasets.splits import TRAIN, UNUSED, part_names
from fnnlab_shared.errors import NotFound
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.maths.components import angles_between, largest_first
from fnnlab_shared.maths.seeds import sample
from fnnlab_shared.results.points import MOST_POINTS
from fnnlab_shared.specs.findings import Findings, Panel, Strip

MOST_EPOCHS = 300


class Bottleneck:
    def __init__(self, model: FittedModel) -> None:
        if model.spec.task != "autoencoder":
            raise NotFound(_("This run is not an autoencoder."))
        self.model, examples, hidden = model, model.examples, model.spec.architecture.hidden
        self.layer, self.units = hidden.index(min(hidden)), min(hidden)
        training = sample(np.flatnonzero(examples.parts == TRAIN), MOST_POINTS)
        held_out = np.flatnonzero((examples.parts != TRAIN) & (examples.parts < UNUSED))
        self.held_out = sample(held_out, MOST_POINTS // 4)
        self.which = np.concatenate([training, self.held_out])
        inputs = examples.rows(self.which)[0]
        self.codes = model.network.hidden(inputs)[self.layer].T.copy()
        self.inputs = inputs[: len(training), :-1].astype(float)
        self.outputs = model.predictor.predict(inputs[: len(training)])[1].T.astype(float)

    def _axes(self, rows: Floats) -> Floats:
        centred = rows - rows.mean(axis=0)
        return largest_first(centred.T @ centred)[1][:, : self.units]

    @cached_property
    def pca(self) -> Floats:
        return self._axes(self.inputs)

    def through_pca(self, inputs: Floats) -> Floats:
        mean = self.inputs.mean(axis=0)
        return np.asarray((inputs - mean) @ self.pca @ self.pca.T + mean)

    def reply(self) -> dict[str, Any]:
        mse, pca_mse = (
            float(((rebuilt - self.inputs) ** 2).sum(axis=1).mean() / 2)
            for rebuilt in (self.outputs, self.through_pca(self.inputs))
        )
        return {
            "epoch": self.model.epoch,
            "row": self.model.chosen.source_rows[self.which] + 1,
            "codes": self.codes,
            "mse": mse,
            "pca_mse": pca_mse,
            "angles": angles_between(self.pca, self._axes(self.outputs)),
        }


def autoencoder_findings(reader: RunReader) -> Findings:
    neck = Bottleneck(reader.last_model())
    state, facts, spec = reader.run.state, neck.reply(), reader.spec
    notes = [state.error] if state.error else list(state.summary.advice if state.summary else ())
    if state.status == "cancelled":
        notes.insert(0, _("It was stopped in epoch {epoch:,}.", epoch=state.epoch))
    if spec.architecture.activation == "linear":
        notes.append(
            _(
                "A linear autoencoder can do no better than PCA, and ends in the same subspace. "
                "The largest angle between the two is now {angle:.2f}°.",
                angle=float(facts["angles"].max()),
            )
        )
    names = [_("Unit {number}", number=n + 1) for n in range(neck.units)]
    colours = reader.store.results.table(reader.run.table).column(spec.target), facts["row"] - 1
    return Findings(
        headline=_(
            "Through {units} unit(s), the squared error is {own:.4g}. PCA with as many components "
            "has {pca:.4g}.",
            units=neck.units,
            own=facts["mse"],
            pca=facts["pca_mse"],
        ),
        notes=notes,
        panels=[
            scatter(_("The bottleneck"), names, neck.codes, *colours),
            _curves(reader, facts["pca_mse"]),
        ],
        strips=_pictures(neck, state.data.image) if state.data.image else [],
    )


def _curves(reader: RunReader, pca_mse: float) -> Panel:
    metrics = reader.metrics()
    epochs = np.unique(np.linspace(0, reader.run.state.epoch, MOST_EPOCHS).round().astype(int))
    marks = [
        mark("line", epochs, metrics[part]["mse"][epochs], name, colour)
        for colour, (part, name) in enumerate(part_names().items())
        if metrics[part]
    ]
    up = axis("MSE", [pca_mse], *(each.y[len(epochs) > 2 :] for each in marks))
    marks.append(mark("dashes", epochs[[0, -1]], [pca_mse] * 2, "PCA"))
    return panel(_("Reconstruction error"), _("Epoch"), up, marks)


def _pictures(neck: Bottleneck, image: list[int]) -> list[Strip]:
    model, examples = neck.model, neck.model.examples
    which = (neck.held_out if len(neck.held_out) else neck.which)[:MOST_PICTURES]
    rows, span = model.chosen.inputs[which], (model.chosen.inputs.min(), model.chosen.inputs.max())
    by_pca = examples.target_scaling.undo(neck.through_pca(examples.rows(which)[1]))
    return [
        strip(_("Original"), rows, image, span),
        strip(_("Autoencoder"), model.answer(rows)["outputs"], image, span),
        strip("PCA", by_pca, image, span),
    ]
