"""The training loop. It is plain NumPy, and runs the same with or without being compiled.

An epoch is a list of short tasks: measure each block of rows, then take a step for each batch.
So one number says how far a run has come, and it can stop after any task.
"""

from collections.abc import Sequence
from typing import NamedTuple

from fnnlab_shared.maths.arrays import Floats, Formula, Integers, assign, same, take
from fnnlab_shared.maths.network import Descent, Layers, Signals, backward, forward, measure, step
from fnnlab_shared.maths.warping import blend, origin

TRAINING = 0  # the first part


class Rows(NamedTuple):
    inputs: list[Floats]  # of each part (training, validation, test), (rows, inputs + 1)
    targets: list[Floats]  # of each part, (rows, outputs)
    in_order: Integers  # 0, 1, 2, …
    blocks: Integers  # the part, first row and end of each block that is measured
    batch_size: int
    batches: int  # in an epoch


class Pictures(NamedTuple):
    """For augmentation."""

    side: int  # 0 if there is none
    places: Floats  # the x and the y of each pixel
    at: Integers  # room for each pixel's origin
    onward: Floats  # across and down from there
    varied: Floats  # room for a batch's inputs


class Log(NamedTuple):
    """What is noted of the latest epochs. Each array has an entry for each of them."""

    scores: Sequence[Formula]
    each_row: Floats  # room for a block's scores
    means: Floats  # (epochs, parts, scores, 1)
    decisions: Floats  # (epochs, blocks, rows of a block)
    weights: Floats
    gradients: Floats


class Run(NamedTuple):
    layers: Layers
    descent: Descent
    rows: Rows
    block: Signals  # room for a block's rows
    batch: Signals  # and for a batch's
    log: Log
    pictures: Pictures


def train(run: Run, orders: Integers, moves: Floats, start: int, stop: int) -> None:
    """Do the tasks from `start` to `stop`.

    `orders` are the shuffled rows of their epochs, and `moves` say how each row is warped in them.
    """
    blocks, batches, size = len(run.rows.blocks), run.rows.batches, run.rows.batch_size
    first_epoch = start // (blocks + batches)
    for position in range(start, stop):
        epoch, task = divmod(position, blocks + batches)
        if task < blocks:
            measure_block(run, task, epoch - first_epoch)
        else:
            batch, entry = task - blocks, epoch - first_epoch
            if batches > 1 or run.pictures.side:  # otherwise, measuring has just found the gradient
                find_gradient(run, orders[entry, batch * size : (batch + 1) * size], moves[entry])
            step(run.descent, epoch * batches + batch + 1)


def find_gradient(run: Run, batch: Integers, moves: Floats) -> None:
    """Of the mean loss of these training rows, so many at a time as there is room for."""
    run.descent.g[:] = 0
    room = len(run.batch.share)
    for start in range(0, len(batch), room):
        chosen = batch[start : start + room]
        load(run.batch, run.rows, TRAINING, chosen, len(batch))
        if run.pictures.side:
            vary(run.pictures, run.rows.inputs[TRAINING], chosen, moves)
            take(run.batch.a[0], run.pictures.varied, run.rows.in_order[: len(chosen)])
        forward(run.layers, run.batch)
        backward(run.layers, run.batch, run.descent)


def vary(pictures: Pictures, inputs: Floats, chosen: Integers, moves: Floats) -> None:
    """Finding origins is a loop of its own, since that one can take many pixels at once."""
    side, at, x, y = pictures.side, pictures.at, pictures.places[0], pictures.places[1]
    across, down = pictures.onward[0], pictures.onward[1]
    for n in range(len(chosen)):
        picture, move, varied = inputs[chosen[n]], moves[chosen[n]], pictures.varied[n]
        for i in range(len(at)):
            at[i], across[i], down[i] = origin(move, side, x[i], y[i])
        for i in range(len(at)):
            varied[i] = blend(picture, side, at[i], across[i], down[i])


def measure_block(run: Run, block: int, entry: int) -> None:
    """Add a block of rows to an entry of the log."""
    rows, signals, log = run.rows, run.block, run.log
    part, start, stop = rows.blocks[block, 0], rows.blocks[block, 1], rows.blocks[block, 2]
    if block == 0:
        run.descent.g[:], log.means[entry] = 0, 0
    load(signals, rows, part, rows.in_order[start:stop], len(rows.inputs[part]))
    forward(run.layers, signals)
    measure(signals, log.scores, log.each_row, log.means[entry, part])
    assign(log.decisions[entry, block], run.layers.output.decide, signals.z[-1])
    if part == TRAINING:
        backward(run.layers, signals, run.descent)
    if block == len(rows.blocks) - 1:
        assign(log.weights[entry], same, run.descent.w)
        assign(log.gradients[entry], same, run.descent.g)


def load(signals: Signals, rows: Rows, part: int, chosen: Integers, mean_over: int) -> None:
    take(signals.a[0], rows.inputs[part], chosen)
    take(signals.y, rows.targets[part], chosen)
    signals.share[: len(chosen)] = 1 / mean_over
    signals.share[len(chosen) :] = 0


def predict(layers: Layers, signals: Signals, inputs: Floats, rows: Integers, out: Floats) -> None:
    """For each block of rows, `out` gets the lines of z, then those of p, then the classes."""
    units, room = signals.p.shape
    for block in range(len(out)):
        take(signals.a[0], inputs, rows[block * room :])
        forward(layers, signals)
        assign(out[block, :units], same, signals.z[-1])
        assign(out[block, units:-1], same, signals.p)
        assign(out[block, -1], layers.output.decide, signals.z[-1])
