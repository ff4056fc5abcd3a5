"""The perceptron's learning rule. The worker compiles it, as each row has to wait for the last."""

from typing import Any

from fnnlab_shared.maths.arrays import Floats, Integers

SINGLE_STEPS = 50  # so many corrections are kept one by one,
LEAPS = 10  # and then so many states, ever more passes apart
SEEN, CORRECTIONS, LAST_WRONG = range(3)  # the tally. Rows are counted on through all passes
ROUNDING = 1e-9  # times the rate: 0.1 + 0.2 − 0.3 is not above 0


def fires(sums: Any, rate: float) -> Any:
    """The Heaviside step. The last input is 1, and its weight is minus the threshold."""
    return sums > ROUNDING * rate


def learn(
    w: Floats,
    x: Floats,
    y: Floats,
    errors: Floats,
    tally: Integers,
    rate: float,
    stop: int,
    most_corrections: int,
) -> None:
    """Row by row, until every row in turn was right, or a limit is reached.

    w is (units, inputs), x (rows, inputs) and y (rows, units). `errors` is room for one y.
    """
    row = tally[SEEN] % len(x)
    while tally[SEEN] < stop and tally[SEEN] - tally[LAST_WRONG] < len(x):
        is_wrong = False
        for unit in range(len(w)):
            total = 0.0
            for i in range(w.shape[1]):
                total += w[unit, i] * x[row, i]
            errors[unit] = y[row, unit] - fires(total, rate)
            is_wrong |= errors[unit] != 0
        if is_wrong:
            if tally[CORRECTIONS] == most_corrections:
                return
            for unit in range(len(w)):
                for i in range(w.shape[1]):
                    w[unit, i] += rate * errors[unit] * x[row, i]
            tally[CORRECTIONS] += 1
            tally[LAST_WRONG] = tally[SEEN] + 1
        tally[SEEN] += 1
        row = row + 1 if row + 1 < len(x) else 0
