"""Is it a kernel? Closure rules can prove that it is, and a counterexample that it is not."""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import combinations

import numpy as np

from fnnlab_service.studies.kernel_rules import formula, proof
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.components import upright
from fnnlab_shared.maths.kernels import kernel_matrix
from fnnlab_shared.specs.kernels import Counterexample, Kernel, KernelCheck, KernelRequest

ROUNDING = 1e-10  # a sum this far below the size of its terms may have the wrong sign
SAMPLE = np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [0.5, -0.5], [-2, 1]], float)
FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "square": np.square,
    "abs": np.abs,
    "sin": np.sin,
    "tanh": np.tanh,
    "norm": lambda points: np.linalg.norm(points, axis=1, keepdims=True),
}


def check_kernel(request: KernelRequest) -> KernelCheck:
    kernel, points, rules = request.kernel, None, None
    with np.errstate(all="ignore"):
        if kernel is None:
            gram = np.array(request.gram, float)
            found = _asymmetry(gram) or _negative_direction(gram, np.abs(gram), None)
        else:
            points = _sample(kernel) if request.points is None else np.array(request.points, float)
            gram, rules = evaluate(kernel, points)[0], proof(kernel)
            if not np.abs(gram).max() < 1e150:
                raise Invalid(_("These values are too large to compute with."), field="kernel")
            tries = (_negative_direction(*evaluate(kernel, each), each) for each in _trials(points))
            found = None if rules else next(filter(None, tries), None)
    values = np.linalg.eigvalsh((gram + gram.T) / 2)[::-1]
    return KernelCheck(
        verdict="valid" if rules else "invalid" if found else "unknown",
        formula=formula(kernel) if kernel else None,
        points=None if points is None else points.tolist(),
        gram=gram.tolist(),
        symmetric=kernel is not None or _asymmetry(gram) is None,
        eigenvalues=np.where(np.abs(values) > 1e-13 * np.abs(values).max(), values, 0).tolist(),
        rules=rules or [],
        counterexample=found,
    )


def evaluate(kernel: Kernel, points: Floats) -> tuple[Floats, Floats]:
    """The Gram matrix, and how large its entries would be if no terms cancelled."""
    if kernel.kind == "compose":
        return evaluate(kernel.of[0], FUNCTIONS[kernel.function](points))
    values, sizes = (
        zip(*(evaluate(part, points) for part in kernel.of), strict=True) if kernel.of else ((), ())
    )
    match kernel.kind:
        case "sum":
            return np.sum(values, axis=0), np.sum(sizes, axis=0)
        case "difference":
            return values[0] - values[1], sizes[0] + sizes[1]
        case "product":
            return reduce(np.multiply, values), reduce(np.multiply, sizes)
        case "scale":
            return kernel.factor * values[0], abs(kernel.factor) * sizes[0]
        case "power":
            return values[0] ** kernel.degree, sizes[0] ** kernel.degree
        case "exp":
            return np.exp(values[0]), np.exp(values[0]) * (1 + sizes[0])
        case "constant":
            value = np.full((len(points),) * 2, float(kernel.factor))
            return value, np.abs(value)
    value = kernel_matrix(kernel.kind, points, points, kernel.gamma, kernel.degree, kernel.coef0)
    if kernel.kind in ("rbf", "sigmoid"):
        return value, np.abs(value) + (1 + abs(kernel.gamma) * np.square(points).sum(axis=1).max())
    positive = abs(kernel.gamma), kernel.degree, abs(kernel.coef0)
    return value, kernel_matrix(kernel.kind, np.abs(points), np.abs(points), *positive)


def _sample(kernel: Kernel) -> Floats:
    """Shrunk, if the kernel's values would overflow."""
    shrunk = (SAMPLE * scale for scale in (1, 0.5, 0.1, 0.01))
    return next(
        (each for each in shrunk if np.abs(evaluate(kernel, each)[0]).max() < 1e150), SAMPLE
    )


def _trials(points: Floats) -> Iterator[Floats]:
    """The given points, and then round numbers at several scales."""
    yield points
    random = np.random.default_rng(0)
    for scale in (1, 0.5, 0.1, 5, 0.01, 100):
        drawn = random.integers(-3, 4, (30, points.shape[1])) * scale
        yield np.unique(np.vstack([0 * drawn[:1], drawn]).round(2), axis=0)


def _asymmetry(gram: Floats) -> Counterexample | None:
    gaps = np.abs(gram - gram.T) > ROUNDING * (np.abs(gram) + np.abs(gram.T))
    for pair in np.argwhere(gaps)[:1]:
        part = gram[np.ix_(pair, pair)].tolist()
        return Counterexample(
            rows=(pair + 1).tolist(), points=None, gram=part, vector=None, value=None
        )
    return None


def _negative_direction(
    gram: Floats, sizes: Floats, points: Floats | None
) -> Counterexample | None:
    """As few points as can be found, and a c with round entries for which cᵀ K c < 0."""

    def witness(rows: Integers) -> Floats | None:
        part, size = gram[np.ix_(rows, rows)], sizes[np.ix_(rows, rows)]
        scale = 1 / np.sqrt(np.where(size.diagonal() > 0, size.diagonal(), 1))
        balanced = np.nan_to_num(part * np.outer(scale, scale), posinf=0, neginf=0)
        c = upright(np.linalg.eigh(balanced)[1][:, :1] * scale[:, None])[:, 0]
        for digits in (0, 1, 2, 4, 8, 15):
            rounded: Floats = np.round(c / c.max(), digits) + 0.0
            if rounded @ part @ rounded < -ROUNDING * (np.abs(rounded) @ size @ np.abs(rounded)):
                return rounded
        return None

    rows = np.flatnonzero(np.abs(sizes.diagonal()) < 1e150)
    rows = rows[(np.abs(sizes[np.ix_(rows, rows)]) < 1e150).all(axis=1)]
    if not len(rows) or witness(rows) is None:
        return None
    few = (np.array(each) for count in (1, 2) for each in combinations(rows[:20], count))
    if (found := next((each for each in few if witness(each) is not None), None)) is not None:
        rows = found
    for row in rows.tolist():
        if len(rows) > 1 and witness(rows[rows != row]) is not None:
            rows = rows[rows != row]
    c, part = witness(rows), gram[np.ix_(rows, rows)]
    assert c is not None
    return Counterexample(
        rows=(rows + 1).tolist() if points is None else None,
        points=None if points is None else points[rows].tolist(),
        gram=part.tolist(),
        vector=c.tolist(),
        value=float(c @ part @ c),
    )
