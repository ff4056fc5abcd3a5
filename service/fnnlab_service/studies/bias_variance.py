"""The error of models that were fitted to fresh samples, taken apart.

At each x, the mean over the models of (model − truth)² is (mean model − truth)², the bias², plus
the mean of (model − mean model)², the variance. A new row's noise adds its own variance.
"""

import numpy as np

from fnnlab_service.inspection.run_reader import RunReader
from fnnlab_service.store.runs import StoredRun
from fnnlab_service.store.store import Store
from fnnlab_service.studies.statistics import StudyResults
from fnnlab_service.studies.students_t import Scores
from fnnlab_shared.datasets.generators import function_of
from fnnlab_shared.errors import NotFound
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.specs.study import BiasVariance, Decomposition

CELLS_A_SIDE = {1: 200, 2: 24}
LARGEST = 1e100  # so that a wild fit's square is still a number


def bias_variance(store: Store, results: StudyResults) -> BiasVariance:
    if not results.study.design.samples:
        raise NotFound(_("This study has no fresh samples."))
    return BiasVariance(settings=[found for found, _errors in decompositions(store, results)])


def decompositions(store: Store, results: StudyResults) -> list[tuple[Decomposition, Scores]]:
    """Each with the test error of every sample's fit."""
    groups = {at: results.finished(at) for at in range(len(results.settings))}
    return [_decompose(store, at, runs) for at, runs in groups.items() if runs]


def _decompose(
    store: Store, setting: int, by_sample: dict[int, StoredRun]
) -> tuple[Decomposition, Scores]:
    runs = list(by_sample.values())
    spec = runs[0].state.spec
    known = function_of(spec.dataset, spec.generator)
    assert spec.generator is not None
    assert known is not None
    function, features = known
    side = CELLS_A_SIDE[features]
    axis = (np.arange(side) + 0.5) / side * 2 - 1
    x = {f"x{n}": each.ravel() for n, each in enumerate(np.meshgrid(*[axis] * features), 1)}
    truth, rows = function(*x.values()), np.column_stack([x[name] for name in spec.features])
    fits: Floats = np.array(
        [RunReader(store, run).last_model().answer(rows)["predicted"] for run in runs], float
    )
    fits = np.nan_to_num(fits).clip(-LARGEST, LARGEST)
    mean, noise = fits.mean(axis=0), spec.generator.noise
    new_rows = truth + np.random.default_rng(0).normal(0, noise, fits.shape)
    shown = slice(side * (3 * side // 4), None) if features == 2 else slice(None)  # along x2 ≈ 0.5
    errors = np.mean((fits - new_rows) ** 2, axis=1)
    found = Decomposition(
        setting=setting,
        bias2=np.mean((mean - truth) ** 2),
        variance=fits.var(axis=0).mean(),
        noise=noise**2,
        test_error=errors.mean(),
        train_error=np.mean([(s.train.rmse or 0) ** 2 for run in runs if (s := run.state.summary)]),
        x=axis.tolist(),
        truth=truth[shown][:side].tolist(),
        mean=mean[shown][:side].tolist(),
        fits=fits[:, shown][:, :side].tolist(),
    )
    return found, dict(zip(by_sample, errors.tolist(), strict=True))
