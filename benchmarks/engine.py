"""The engine on one core, against scikit-learn, PyTorch and JAX. Best of interleaved rounds."""

import math
import os
from statistics import geometric_mean

from benchmarks import peers
from benchmarks.workloads import SMALL, blas_kernel, examples, planned, timed, verdict
from fnnlab_worker.engine.recorder import Recorder
from fnnlab_worker.engine.trainer import Trainer

STACK = 30
ACCURACY_MARGIN = 0.03


def ours(name, runs=1):
    """Training with one loss value an epoch, in stacks as large as a worker would make them."""
    members, most = [examples(name, 42 + run) for run in range(runs)], planned(name).most_stacked
    stacks = -(-runs // most)

    def train():
        for start in reversed(range(stacks)):
            trainer = Trainer(members[start::stacks], loss_only=True)
            for _ in range(members[0].spec.training.epochs):
                trainer.meter.measure(math.inf)
                trainer.train(math.inf)
        predictor, (inputs, labels) = members[0].predictor(trainer.stack.of(0)), members[0].part(0)
        return lambda: (predictor.predict(inputs)[2] == labels).mean()

    return train


def recorded(data):
    summary = Recorder([data]).advance(math.inf)[0].ending.summary
    return lambda: summary.train.accuracy


def race(title, contenders, rounds, runs=1):
    """Milliseconds for a run, by contender. All must fit the rows about equally well."""
    results = [{who: timed(train) for who, train in contenders.items()} for _ in range(rounds)]
    best = {who: min(each[who][0] for each in results) * 1e3 / runs for who in contenders}
    accuracies = {who: result[1]() for who, result in results[0].items()}
    print(f"\n{title}")
    for who, ms in best.items():
        print(f"  {who:34}{ms:8.1f} ms {ms / best['fnnlab']:6.2f}×  accuracy {accuracies[who]:.1%}")
    assert max(accuracies.values()) - min(accuracies.values()) < ACCURACY_MARGIN
    return {who: ms / best["fnnlab"] for who, ms in best.items()}


def main():
    if hasattr(os, "sched_setaffinity"):  # JAX has no other way to be kept to one thread
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print(f"BLAS kernel: {blas_kernel()}")
    alone, stacked = {}, {}
    for name in (*SMALL, "large"):
        data = examples(name)
        contenders = {
            "fnnlab": ours(name),
            "fnnlab, all metrics and frames": lambda data=data: recorded(data),
            "scikit-learn": peers.with_scikit_learn(data),
            "PyTorch": peers.with_pytorch(data),
            "JAX, compiled": peers.with_jax(data),
        }
        alone[name] = race(f"{name} (estimate {planned(name).seconds * 1e3:.0f} ms)", contenders, 5)
    for name in SMALL:
        contenders = {
            "fnnlab": ours(name, STACK),
            "JAX, vmap": peers.with_jax(examples(name), STACK, vectorised=True),
            "JAX, loop": peers.with_jax(examples(name), STACK),
        }
        ratios = race(f"{name}, {STACK} runs", contenders, 2, STACK)
        stacked[name] = min(ratios["JAX, vmap"], ratios["JAX, loop"])
    usual = {name: min(each["scikit-learn"], each["PyTorch"]) for name, each in alone.items()}
    print()
    verdict(
        "One run against scikit-learn or PyTorch, geometric mean",
        geometric_mean(map(usual.get, SMALL)),
        8,
    )
    verdict("The same, large", usual["large"], 1.3)
    verdict("One run against compiled JAX, worksheet", alone["worksheet"]["JAX, compiled"], 2)
    verdict(
        f"{STACK} runs against compiled JAX, geometric mean", geometric_mean(stacked.values()), 2
    )


if __name__ == "__main__":
    main()
