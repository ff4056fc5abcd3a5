"""A class, and a cross-validation, over HTTP against scikit-learn on the same cores.

Each side has the best of three rounds, taken in turn. Ours runs from the first request until every
pupil has seen both runs end, with all metrics and frames stored. The pupils' clients share the
cores. The peer's pool is warm.
"""

import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
from sklearn.model_selection import GridSearchCV

from benchmarks import peers
from benchmarks.workloads import WORKLOADS, blas_kernel, examples, timed, verdict
from fnnlab_shared.machine import cores
from tests.harness import Stack

SEATS, ROUNDS = 30, 3
SHAPES = ("worksheet", "minibatch", "playground", "tanh, deep", "sigmoid, full")
RATES = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05]


def fit(name, shuffle, seed):
    return peers.with_scikit_learn(examples(name), seed=seed, shuffle=shuffle)()()


def our_class(stack, name, seeds):
    classroom, pupils = stack.seats(SEATS)
    with ThreadPoolExecutor(SEATS) as threads:
        compare = lambda pupil, seed: pupil.compare(WORKLOADS[name], seed=seed)  # noqa: E731
        seconds, studies = timed(lambda: list(threads.map(compare, pupils, seeds)))
    assert all(study.status == "finished" for study in studies)
    stack.client().classes.delete(classroom.id)  # or the next round would find the results
    return seconds, np.mean([study.runs[0].summary.train.accuracy for study in studies])


def classes(stack, pool):
    cases = [
        (
            name,
            "own seeds",
            range(SEATS),
            None,
            15 if WORKLOADS[name]["training"]["batch_size"] else 5,
        )
        for name in SHAPES
    ]
    cases += [("worksheet", "all on seed 42", [42] * SEATS, None, 20)]
    cases += [("worksheet", "peer shuffling", range(SEATS), True, 5)]
    for name, case, seeds, shuffle, target in cases:
        work = partial(pool.map, partial(fit, name, shuffle), range(2 * SEATS))
        rounds = [
            (timed(lambda work=work: list(work())), our_class(stack, name, seeds))
            for _ in range(ROUNDS)
        ]
        (theirs, accuracies), (ours, accuracy) = map(min, zip(*rounds, strict=True))
        assert abs(accuracy - np.mean(accuracies)) < 0.03
        verdict(
            f"Class, {name}, {case}: {ours:.2f} s against {theirs:.2f} s", theirs / ours, target
        )


def cross_validation(stack):
    """5 folds × 6 rates, and the best one fitted again."""
    data = examples("minibatch")
    inputs, labels = data.part(0)
    search = GridSearchCV(peers.classifier(data), {"learning_rate_init": RATES}, n_jobs=cores())
    with warnings.catch_warnings(action="ignore"):
        theirs = min(timed(lambda: search.fit(inputs[:, :-1], labels))[0] for _ in range(ROUNDS))
    rounds, vary = [], {"training.learning_rate": RATES}
    for _ in range(ROUNDS):
        seconds, study = timed(
            lambda: stack.client().cross_validate(WORKLOADS["minibatch"], vary=vary)
        )
        rounds.append(seconds)
        study.delete()
    found = study.statistics
    assert abs(found.settings[found.best].validation.mean - search.best_score_) < 0.03
    verdict(
        f"Cross-validation: {min(rounds):.2f} s against {theirs:.2f} s", theirs / min(rounds), 10
    )


def stored_size(stack):
    classroom, [pupil] = stack.seats(1)
    pupil.train("ce-vs-mse")
    size = pupil.seats.get(classroom.seats[0].id).stored_bytes
    verdict("Stored size of a default worksheet run", size / 1e3, 250, "KB", at_most=True)


def main():
    print(f"BLAS kernel: {blas_kernel()}, {cores()} cores")
    with ProcessPoolExecutor(cores()) as pool, tempfile.TemporaryDirectory() as folder:
        list(pool.map(partial(fit, "worksheet", None), range(cores())))
        with Stack(folder, workers=cores()) as stack:
            classes(stack, pool)
            cross_validation(stack)
            stored_size(stack)


if __name__ == "__main__":
    main()
