"""The forward pass and the backward pass."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from fnnlab_shared.maths.activations import ACTIVATIONS
from fnnlab_shared.maths.arrays import (
    Floats,
    Product,
    Stack,
    side_by_side,
    thin_product,
    zeros,
    zeros_like,
)
from fnnlab_shared.maths.losses import OUTPUTS
from fnnlab_shared.maths.weights import Weights


class HiddenLayer:
    """It has one more output than units. That is always 1, and feeds the next layer's biases."""

    def __init__(self, room: Floats, activation: str) -> None:
        self.outputs_and_one, self.transposed = room, room.mT
        self.outputs_and_one[..., -1, :] = 1
        self.outputs = room[..., :-1, :]
        # δ = ∂loss/∂z, the error signal of each unit for each row. The constant's is never used.
        self.signal_and_spare: Floats = zeros_like(room)
        self.signal = self.signal_and_spare[..., :-1, :]
        self.activation = ACTIVATIONS[activation](self.outputs, self.signal)


class Network:
    """Room for a fixed number of rows to pass through a network, or through a stack of them."""

    def __init__(
        self,
        sizes: Sequence[int],
        activation: str,
        output: str,
        rows: int,
        stack: Stack = (),
        dtype: DTypeLike = np.float32,
    ) -> None:
        # A run must give the same bits in a stack as alone. For a thin matrix, BLAS picks its
        # routine by the layout in memory, so such a stack is laid out as single networks are.
        thin = 1 in (rows, *sizes[1:])
        # For one small matrix, `dot` costs a third of `matmul`, and calls the same routine.
        self.product: Product = thin_product if thin else np.matmul if stack else np.ndarray.dot

        def room(units: int) -> Floats:
            if stack and not thin:
                return side_by_side(stack[0], units, rows, dtype)
            return zeros((*stack, units, rows), dtype)

        self.hidden = [HiddenLayer(room(units + 1), activation) for units in sizes[1:-1]]
        self.logits = room(sizes[-1])
        self.output = OUTPUTS[output](self.logits, self.product)

    def forward(self, weights: Weights, inputs: Floats) -> Floats:
        """Inputs (inputs + 1, rows), the last of them 1 → (outputs, rows)."""
        self.weights, self.inputs, product = weights, inputs, self.product
        below, depth = inputs, 0
        for layer in self.hidden:
            product(weights.layers[depth], below, layer.outputs)  # z = W a + b
            layer.activation.forward()  # a = f(z)
            below = layer.outputs_and_one
            depth += 1
        product(weights.layers[depth], below, self.logits)
        return self.output.forward()

    def backward(self, signal: Floats, gradient: Weights) -> None:
        """From δ at the logits to the gradient of every weight, summed over the rows."""
        depth, product = len(self.hidden), self.product
        for layer in reversed(self.hidden):
            # ∂loss/∂W = δ aᵀ
            product(signal, layer.transposed, gradient.layers[depth])
            # One layer down, δ = (Wᵀ δ) · f′(z)
            product(self.weights.transposed[depth], signal, layer.signal_and_spare)
            layer.activation.backward()
            signal = layer.signal
            depth -= 1
        product(signal, self.inputs.mT, gradient.layers[0])
