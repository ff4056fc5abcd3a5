"""PCA and kernel PCA as computations, in steps between which they can be saved."""

from collections.abc import Iterator
from time import monotonic

import numpy as np

from fnnlab_shared.datasets.table import Table
from fnnlab_shared.datasets.unlabelled import UnlabelledRows
from fnnlab_shared.i18n import later
from fnnlab_shared.maths import seeds
from fnnlab_shared.maths.components import centred_kernel, largest_first, refine, upright
from fnnlab_shared.packing import Arrays, pack, unpack
from fnnlab_shared.results.frames import Frame
from fnnlab_shared.results.progress import Ending, Progress
from fnnlab_shared.specs.projections import SPARE_VECTORS, ProjectionSpec

MOST_ROUNDS = 200
SETTLED = 1e-11


class Projecting:
    """The result is stored as the weights of frame 0."""

    def __init__(self, table: Table, spec: ProjectionSpec) -> None:
        self.data, self.count = UnlabelledRows(table, spec), spec.components
        self.state: Arrays = {"steps": np.array(0)}
        self.result: Arrays = {}
        self.steps = self._steps()

    def restore(self, checkpoint: bytes) -> None:
        self.state = {name: each.copy() for name, each in unpack(checkpoint).items()}
        self.steps = self._steps()

    def advance(self, deadline: float) -> Progress:
        with np.errstate(all="ignore"):
            for _ in self.steps:
                self.state["steps"] += 1
                if monotonic() > deadline:
                    return Progress(-1, b"", [], pack(self.state), None)
        if not self.result:
            error = later(
                "The numbers are too large to compute with. Scale them, or lower the degree."
            )
            return Progress(-1, b"", [], b"", Ending("diverged", None, error))
        return Progress(0, b"", [Frame(0, pack(self.result), b"")], b"", Ending("finished"))

    def _steps(self) -> Iterator[None]:
        return self._pca() if self.data.spec.method == "pca" else self._kernel_pca()

    def _pca(self) -> Iterator[None]:
        data, state, width = self.data, self.state, self.data.encoding.width
        origin = data.inputs(data.rows[:1000]).mean(axis=0)  # near the mean, so nothing cancels
        total, squares = (
            state.setdefault(n, np.zeros(s))
            for n, s in (("sum", width), ("squares", (width, width)))
        )
        for block in data.blocks(skip=int(state["steps"])):
            block = block - origin
            total += block.sum(axis=0)
            squares += block.T @ block
            yield
        shift = total / len(data.rows)
        covariance = squares / len(data.rows) - np.outer(shift, shift)
        if np.isfinite(covariance).all():
            values, vectors = largest_first(covariance)
            axes, mean = upright(vectors[:, : self.count]), origin + shift
            scores = np.concatenate([(block - mean) @ axes for block in data.blocks()])
            self._keep(values, values.sum(), axes, mean, scores)

    def _kernel_pca(self) -> Iterator[None]:
        state, count = self.state, self.count
        kernel = self.data.kernel(self.data.rows)
        means = kernel.mean(axis=0)
        kernel = centred_kernel(kernel, means)
        if not np.isfinite(np.linalg.norm(kernel)):
            return
        shape = len(kernel), min(len(kernel), count + SPARE_VECTORS)
        basis = state.get("basis", seeds.for_weights(0).normal(size=shape))
        while True:
            values, vectors, basis = refine(kernel, basis)
            misses = np.linalg.norm(basis - vectors * values, axis=0)[:count]
            if misses.max() <= SETTLED * values[0] or state["steps"] >= MOST_ROUNDS:
                break
            state["basis"] = basis
            yield
        axes = upright(vectors[:, :count])
        scores = axes * np.sqrt(values[:count])
        self._keep(values[:count], kernel.trace(), axes, means, scores)

    def _keep(self, *found: np.ndarray) -> None:
        self.result = dict(zip(("values", "total", "axes", "mean", "scores"), found, strict=True))
