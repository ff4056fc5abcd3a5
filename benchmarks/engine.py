"""The engine on one core, against scikit-learn, PyTorch and JAX.

Times are the process's CPU time, at its best of interleaved rounds, so other load matters little.
"""

import math
import os
import time
from statistics import geometric_mean

import numpy as np

from benchmarks import peers
from benchmarks.workloads import OTHERS, SMALL, blas_kernel, examples, planned, verdict
from fnnlab_shared.maths.network import backward, forward, measure, step
from fnnlab_shared.models.network import Network
from fnnlab_worker.engine.compiler import compiled
from fnnlab_worker.engine.loop import load
from fnnlab_worker.engine.recorder import Recorder
from fnnlab_worker.engine.trainer import Trainer

ROUNDS = 7
ACCURACY_MARGIN = 0.03
ENGINE, WHOLE = "fnnlab, one loss an epoch", "fnnlab, as users get it"


def like_the_peers(run, orders, losses):
    """The peers' work with the engine's functions: an epoch's loss is summed over its batches."""
    size, room, t = run.rows.batch_size, len(run.batch.share), 0
    for epoch in range(len(orders)):
        for first in range(0, orders.shape[1], size):
            batch, t = orders[epoch, first : first + size], t + 1
            run.descent.g[:] = 0
            for start in range(0, len(batch), room):
                load(run.batch, run.rows, 0, batch[start : start + room], len(batch))
                forward(run.layers, run.batch)
                measure(run.batch, run.log.scores[:1], run.batch.delta[-1][:1], losses[epoch])
                backward(run.layers, run.batch, run.descent)
            step(run.descent, t)


def one_loss(data):
    epochs, (inputs, labels) = data.spec.training.epochs, data.part(0)

    def train():
        trainer = Trainer(network := Network(data))
        orders = np.tile(np.arange(len(labels)), (epochs, 1))
        if trainer.rows.batches > 1:  # shuffled as for JAX
            orders = np.random.default_rng(42).permuted(orders, axis=1)
        compiled(like_the_peers, trainer.run)(orders, np.zeros((epochs, 1, 1), np.float32))
        return lambda: (network.predict(inputs).classes == labels).mean()

    return train


def recorded(data):
    summary = Recorder(data).advance(math.inf).ending.summary
    return lambda: summary.train.accuracy


def cpu_ms(train):
    started = time.process_time()
    train()
    return (time.process_time() - started) * 1e3


def race(name):
    """Milliseconds for a run, by contender. All must fit the rows about equally well."""
    data = examples(name)
    contenders = {
        ENGINE: one_loss(data),
        WHOLE: lambda: recorded(data),
        "scikit-learn": peers.with_scikit_learn(data),
        "PyTorch": peers.with_pytorch(data),
        "JAX": peers.with_jax(data),
    }
    accuracies = [train()() for train in contenders.values()]
    best = np.min([list(map(cpu_ms, contenders.values())) for _ in range(ROUNDS)], axis=0)
    print(f"\n{name} (estimate {planned(name).seconds * 1e3:.0f} ms)")
    for who, ms, accuracy in zip(contenders, best, accuracies, strict=True):
        print(f"  {who:28}{ms:8.1f} ms  accuracy {accuracy:.1%}")
    assert max(accuracies) - min(accuracies) < ACCURACY_MARGIN
    return dict(zip(contenders, best, strict=True))


def main():
    if hasattr(os, "sched_setaffinity"):  # JAX has no other way to be kept to one thread
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print(f"BLAS kernel: {blas_kernel()}")
    times = {name: race(name) for name in (*SMALL, *OTHERS, "large")}

    def ratio(ours, theirs, names):
        return geometric_mean(min(map(times[n].get, theirs)) / times[n][ours] for n in names)

    print()
    for name in (*SMALL, "large"):
        target = 1.5 if name == "large" else 2
        verdict(f"One loss an epoch against JAX, {name}", ratio(ENGINE, ["JAX"], [name]), target)
    verdict("The same, geometric mean of the first four", ratio(ENGINE, ["JAX"], SMALL), 3)
    usual = ["scikit-learn", "PyTorch"]
    for which, names in (("the first four", SMALL), ("other shapes", OTHERS)):
        verdict(f"As users get it against JAX, {which}", ratio(WHOLE, ["JAX"], names), 1.5)
        verdict(
            f"The same against scikit-learn or PyTorch, {which}", ratio(WHOLE, usual, names), 15
        )
    verdict("The same, large", ratio(WHOLE, usual, ["large"]), 1.5)


if __name__ == "__main__":
    main()
