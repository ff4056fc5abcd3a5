import numpy as np
import pytest

from fnnlab_shared.datasets.augmentation import Augmentation
from fnnlab_shared.datasets.splits import TRAIN
from fnnlab_shared.models.network import Network
from fnnlab_worker.engine.recorder import Recorder
from tests.training import examples, record

FEW = {"dataset": "digits", "split": {"train": 150}, "augment": {"enabled": True}}


def weights_of(data):
    return np.frombuffer(record(data)[0].frames[-1].weights, np.float32)


def test_the_steps_see_the_pictures_that_are_shown_at_a_rate_that_falls_evenly():
    training = {"optimizer": "sgd", "learning_rate": 0.6, "batch_size": None, "epochs": 3, "l2": 0}
    data = examples(**FEW, architecture={"hidden": []}, training=training | {"decay": True})
    (inputs, labels), network = data.part(TRAIN), Network(data)
    network.start()
    [w] = network.weights.layers
    for epoch, rate in enumerate((0.6, 0.4, 0.2)):
        seen = Augmentation(data).seen(inputs[:, :-1], np.arange(150), epoch)
        x = np.column_stack([seen, np.ones(150)])
        p = np.exp(x @ w.T)
        w -= rate * (p / p.sum(axis=1, keepdims=True) - np.eye(10)[labels]).T @ x / 150
    np.testing.assert_allclose(weights_of(data), network.weights.flat, atol=1e-6)


def test_scores_are_those_of_the_unchanged_pictures():
    data = examples(**FEW, training={"epochs": 3})
    progress, network = record(data)[0], Network(data)
    network.load(progress.frames[-1].weights)
    for part, scores in ((0, progress.ending.summary.train), (2, progress.ending.summary.test)):
        assert scores.loss == pytest.approx(network.losses(*data.part(part)).mean(), rel=1e-5)


def test_a_new_worker_after_every_task_gives_the_same_bits():
    data = examples(**FEW, training={"epochs": 3, "batch_size": 40, "decay": True})
    checkpoint, turns = b"", 0
    while turns == 0 or checkpoint:
        recorder = Recorder(data)
        if checkpoint:
            recorder.restore(checkpoint)
        progress = recorder.advance(deadline=0)
        checkpoint, turns = progress.checkpoint, turns + 1
    assert turns > 20
    assert progress.frames[-1].weights == weights_of(data).tobytes()
