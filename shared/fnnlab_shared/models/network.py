"""The feedforward network as a model. The worker fits it, with its compiled training loop."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.maths import seeds
from fnnlab_shared.maths.activations import ACTIVATIONS
from fnnlab_shared.maths.arrays import Floats, zeros
from fnnlab_shared.maths.losses import LOSSES, OUTPUTS
from fnnlab_shared.maths.network import Descent, Layers, Signals, forward
from fnnlab_shared.maths.optimisers import OPTIMISERS
from fnnlab_shared.maths.penalties import L1, L2, Penalty
from fnnlab_shared.maths.weights import Weights
from fnnlab_shared.models.model import Answers, Model
from fnnlab_shared.models.network_advice import training_advice
from fnnlab_shared.specs.summary import PartSummary

SIGNALS_IN_CACHE = 65_536
FEWEST_ROWS = 256  # below this, wide layers spend their time fetching weights


class Network(Model):
    def __init__(self, examples: Examples, dtype: str | None = None) -> None:
        super().__init__(examples)
        self.dtype, shape = dtype or self.spec.dtype, self.spec.architecture
        self.weights = Weights(examples.layer_sizes, self.dtype)
        self.arrays = {"weights": self.weights.flat}
        functions = ACTIVATIONS[shape.activation], OUTPUTS[shape.output]
        self.layers = Layers(self.weights.layers, *functions)

    def start(self) -> None:
        if given := self.spec.initial_weights:
            self.weights.put((layer.weights, layer.bias) for layer in given)
        else:
            self.weights.draw(self.spec.architecture.activation, seeds.for_weights(self.spec.seed))

    def save(self) -> bytes:
        return self.weights.flat.tobytes()

    def load(self, saved: bytes) -> None:
        self.weights.flat[:] = np.frombuffer(saved, self.dtype)

    def weight_layers(self) -> list[tuple[Floats, str]]:
        return list(zip(self.weights.layers, self.spec.activations, strict=True))

    def advice(self, train: PartSummary, dead_share: float) -> list[str]:
        return training_advice(self.spec, train, dead_share)

    def predict(self, inputs: Floats) -> Answers:
        z, p = np.zeros((2, self.weights.sizes[-1], len(inputs)), self.dtype)
        for rows, signals in self._passes(inputs):
            z[:, rows], p[:, rows] = signals.z[-1], signals.p
        return self.answers(z, p, np.zeros(len(inputs), int) + self.layers.output.decide(z))

    def answers(self, z: Floats, p: Floats, classes: np.ndarray) -> Answers:
        two_classes = self.spec.architecture.output == "sigmoid"
        return Answers(z, np.concatenate([1 - p, p]) if two_classes else p, classes)

    def hidden(self, inputs: Floats) -> list[Floats]:
        """What each hidden layer gives, (units, rows)."""
        layers = [zeros((units, len(inputs)), self.dtype) for units in self.weights.sizes[1:-1]]
        for rows, signals in self._passes(inputs):
            for gathered, a in zip(layers, signals.a[1:], strict=True):
                gathered[:, rows] = a[:-1]
        return layers

    def _passes(self, inputs: Floats) -> Iterator[tuple[slice, Signals]]:
        room = max(FEWEST_ROWS, SIGNALS_IN_CACHE // sum(self.weights.sizes[1:]))
        for start in range(0, len(inputs), room):
            block = inputs[start : start + room]
            if start == 0 or len(block) < room:
                signals = self.signals(len(block))
            signals.a[0] = block.T.astype(self.dtype, copy=False)
            with np.errstate(all="ignore"):
                forward(self.layers, signals)
            yield slice(start, start + room), signals

    def signals(self, rows: int) -> Signals:
        """Room for so many rows."""

        def room(sizes: tuple[int, ...], more: int = 0) -> list[Floats]:
            return [zeros((units + more, rows), self.dtype) for units in sizes]

        sizes = self.weights.sizes
        a, [p, y] = room(sizes[:-1], more=1), room(sizes[-1:] * 2)
        for each in a:
            each[-1] = 1
        return Signals(a, room(sizes[1:]), room(sizes[1:]), p, y, zeros((rows,), self.dtype))

    def descent(self) -> Descent:
        """As it is before the first step."""
        spec, training = self.spec, self.spec.training
        gradient = Weights(self.weights.sizes, self.dtype)
        pull, m, v = zeros((3, len(self.weights.padded)), self.dtype)
        loss, optimiser = (
            LOSSES[spec.architecture.output][spec.loss],
            OPTIMISERS[training.optimizer],
        )
        lines = self.weights.padded, gradient.padded, pull, m, v
        return Descent(
            loss, optimiser, training.learning_rate, gradient.layers, *lines, *self.penalties
        )

    @cached_property
    def penalties(self) -> tuple[Penalty, Penalty]:
        training, counted = self.spec.training, Weights(self.weights.sizes, self.dtype)
        for layer in counted.layers:
            layer[:, :-1], layer[:, -1] = 1, training.penalize_bias
        l1, l2 = training.l1 * counted.padded, training.l2 * counted.padded
        return L1._replace(strength=l1), L2._replace(strength=l2)

    def penalty(self, weights: Floats) -> Floats:
        """Of any number of flat weights, (…, weights) → (…)."""
        total = np.zeros(weights.shape[:-1])
        for each in self.penalties:
            if each.strength[0]:
                total += each.value(weights, each.strength[: weights.shape[-1]]).sum(axis=-1)
        return total
