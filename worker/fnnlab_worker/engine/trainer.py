"""The training loop."""

from collections.abc import Sequence
from time import monotonic

import numpy as np

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.maths.arrays import constant
from fnnlab_shared.maths.optimisers import OPTIMISERS
from fnnlab_shared.maths.weights import group
from fnnlab_worker.engine.batches import Batches
from fnnlab_worker.engine.learner import Learner


class Trainer(Learner):
    def __init__(self, members: Sequence[Examples], *, loss_only: bool = False) -> None:
        super().__init__(members, loss_only=loss_only)
        everyone = group(0, len(members))
        self.weights, self.gradient = self.stack.of(everyone), self.meter.gradient.of(everyone)
        rates = [each.learning_rate for each in self.settings]
        rate = rates[0] if len(set(rates)) == 1 else np.array(rates)[:, None]
        self.optimiser = OPTIMISERS[self.settings[0].optimizer](self.weights.flat, rate)
        self.penalty.prepare(self.gradient, rate)
        self.batches = None
        if self.batch_size < self.rows:
            output = members[0].spec.architecture.output
            seeds = [member.spec.seed for member in members]
            self.batches = Batches(
                *self.parts[0], output, self.stack.sizes[-1], self.batch_size, seeds
            )
        self.steps_per_epoch = -(-self.rows // self.batch_size)
        self.share_of_all = constant(1 / self.rows, self.stack.flat)

    def train(self, deadline: float) -> bool:
        if self.batches is None:  # the meter has just found the gradient
            self.gradient.flat *= self.share_of_all
            self._step()
            return monotonic() <= deadline
        weights, gradient, loss = self.weights, self.gradient, self.loss
        for rows, batches in self.batches.of_epoch(*divmod(self.steps, self.steps_per_epoch)):
            network, share = self.network(rows, weights.stack), constant(1 / rows, weights.flat)
            output = network.output
            for inputs, targets in batches:
                network.forward(weights, inputs)
                output.compare(targets)
                signal = output.gradient(loss)
                signal *= share  # the loss is a mean over the rows
                network.backward(signal, gradient)
                self._step()
                if monotonic() > deadline:
                    return False
        return True

    def _step(self) -> None:
        self.steps += 1
        gradient, penalty = self.gradient.flat, self.penalty
        if penalty.has_l2:
            penalty.add_gradient()
        self.optimiser.step(gradient, self.steps)
        if penalty.has_l1:
            penalty.shrink()

    def _memory(self) -> np.ndarray:
        memory = self.optimiser.memory
        return memory.reshape(len(memory), *self.stack.flat.shape).swapaxes(0, 1)
