import math
import warnings
from functools import partial

import hypothesis
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix, log_loss
from sklearn.neural_network import MLPClassifier

from fnnlab_shared.i18n import recall
from fnnlab_shared.maths import seeds
from fnnlab_shared.maths.activations import ACTIVATIONS
from fnnlab_shared.maths.optimisers import OPTIMISERS
from fnnlab_shared.models.network import Network
from fnnlab_shared.specs.run import merged
from fnnlab_worker.engine.recorder import Recorder
from fnnlab_worker.engine.trainer import CompiledNetwork, Trainer
from tests.training import examples, record

SMALL_MAPS = {"resolution": 5, "frames": 3}

tasks = st.sampled_from(
    [
        {"dataset": "spiral", "loss": "cce", "generator": {"classes": 9}},
        {"dataset": "spiral", "loss": "mse", "generator": {"classes": 3}},
        {"dataset": "moons", "loss": "bce"},
        {"dataset": "blobs", "loss": "smoothed_cce", "generator": {"classes": 4}},
        {"dataset": "hills", "derived": {"degree": 2}},
        {"dataset": "moons", "task": "autoencoder", "architecture": {"hidden": [5, 2, 5]}},
        {
            "dataset": "hills",
            "derived": {"degree": 4},
            "architecture": {"hidden": []},
            "training": {"optimizer": "exact"},
        },
    ]
)
settings = st.fixed_dictionaries(
    {
        "generator": st.fixed_dictionaries({"size": st.sampled_from([41, 900])}),
        "split": st.just({"validation": 0.2}),
        "architecture": st.fixed_dictionaries(
            {
                "hidden": st.lists(st.sampled_from([1, 2, 7, 200]), max_size=2),
                "activation": st.sampled_from(sorted(ACTIVATIONS.keys() - {"heaviside"})),
            }
        ),
        "training": st.fixed_dictionaries(
            {
                "epochs": st.just(3),
                "patience": st.sampled_from([None, 1]),
                "optimizer": st.sampled_from(list(OPTIMISERS)),
                "learning_rate": st.sampled_from([0.05, 0.05, 1e6]),
                "batch_size": st.sampled_from([None, 9, 16, 30, 400]),
                "l1": st.sampled_from([0, 1e-3]),
                "l2": st.sampled_from([0, 1e-2]),
            }
        ),
        "heatmaps": st.just(SMALL_MAPS),
    }
)

requests = st.builds(merged, settings, tasks)


def train(trainer, epoch):
    """Until `epoch` has been measured."""
    with np.errstate(all="ignore"):
        while trainer.position <= epoch * trainer.tasks:
            readings = trainer.advance(1, epoch)
    trainer.means = readings.means[-1]
    return trainer


def twin(trainer, activation, **settings):
    """scikit-learn's network, with our weights."""
    sizes = trainer.network.weights.sizes
    model = MLPClassifier(sizes[1:-1], activation=activation, shuffle=False, **settings)
    model.partial_fit(np.zeros((sizes[-1], sizes[0])), range(sizes[-1]), classes=range(sizes[-1]))
    del model._optimizer  # which remembers that first step
    model.coefs_ = [layer[:, :-1].T.astype(float) for layer in trainer.network.weights.layers]
    model.intercepts_ = [layer[:, -1].astype(float) for layer in trainer.network.weights.layers]
    return model


@pytest.mark.filterwarnings("ignore:Got `batch_size`")
@pytest.mark.parametrize("batch", [600, 128])
@pytest.mark.parametrize(
    ("activation", "optimizer", "theirs"),
    [
        ("relu", "sgd", {"solver": "sgd", "momentum": 0}),
        ("tanh", "momentum", {"solver": "sgd", "momentum": 0.9, "nesterovs_momentum": False}),
        ("sigmoid", "adam", {"solver": "adam", "epsilon": 1e-10}),
    ],
)
def test_training_follows_scikit_learn_from_the_same_weights(activation, optimizer, theirs, batch):
    l2 = 0.01 * (batch == 600)  # scikit-learn divides its penalty by the size of each batch
    data = examples(
        dataset="ce-vs-mse",
        architecture={"hidden": [9, 6], "activation": activation},
        training={"optimizer": optimizer, "learning_rate": 0.03, "batch_size": batch, "l2": l2},
    )
    trainer, (inputs, labels) = Trainer(Network(data)), data.part(0)
    name = {"sigmoid": "logistic"}.get(activation, activation)
    model = twin(trainer, name, batch_size=batch, learning_rate_init=0.03, alpha=l2 * 600, **theirs)
    start = trainer.network.weights.flat.copy()
    for epoch in range(25):
        order = seeds.BatchOrder(42, 600).of(epoch)
        model.partial_fit(inputs[order, :-1].astype(float), labels[order])
        train(trainer, epoch + 1)
        for ours, w, b in zip(
            trainer.network.weights.layers, model.coefs_, model.intercepts_, strict=True
        ):
            np.testing.assert_allclose(ours, np.column_stack([w.T, b]), atol=1e-3)
    assert np.abs(trainer.network.weights.flat - start).max() > 0.1


def test_metrics_and_summary_agree_with_scikit_learn_on_each_part():
    data = examples(
        dataset="spiral",
        generator={"size": 6000, "classes": 3},
        split={"validation": 0.2, "test": 700},
        training={"epochs": 15, "batch_size": 256, "l2": 0.001},
    )
    recorder = Recorder(data)
    summary, metrics = recorder.advance(math.inf).ending.summary, record(data)[1]
    with warnings.catch_warnings(action="ignore"):
        model = twin(recorder.fitter, "relu")
    for index, name in enumerate(["train", "validation", "test"]):
        inputs, labels = data.part(index)
        p = model.predict_proba(inputs[:, :-1].astype(float))
        mse = ((p - np.eye(3)[labels]) ** 2).sum(axis=1).mean() / 2
        expected = [log_loss(labels, p), mse, np.mean(p.argmax(axis=1) == labels)]
        part = summary.parts[name]
        assert [metrics[name][s][-1] for s in ("cce", "mse", "accuracy")] == pytest.approx(
            expected, 1e-5
        )
        assert part.confusion == confusion_matrix(labels, p.argmax(axis=1)).tolist()
        assert part.total_loss == pytest.approx(expected[0] * len(labels), 1e-5)
    assert summary.penalty == pytest.approx(0.0005 * sum((w**2).sum() for w in model.coefs_), 1e-5)


def test_gradient_norms_are_those_of_the_step_and_dead_units_are_counted():
    training = {"optimizer": "sgd", "learning_rate": 2, "epochs": 1}
    data = examples(dataset="xor", architecture={"hidden": [200, 200]}, training=training)
    before, after, metrics = (
        Trainer(Network(data)),
        train(Trainer(Network(data)), 1),
        record(data)[1],
    )
    steps = zip(before.network.weights.layers, after.network.weights.layers, strict=True)
    norms = [np.linalg.norm(old - new) / 2 for old, new in steps]
    assert [series[0] for series in metrics["gradient_norms"]] == pytest.approx(norms, 1e-4)
    a, dead = data.part(0)[0][:, :-1], 0
    for layer in after.network.weights.layers[:-1]:
        a = np.maximum(a @ layer[:, :-1].T + layer[:, -1], 0)
        dead += (a == 0).all(axis=0).sum()
    assert metrics["dead_share"][1] == pytest.approx(dead / 400)
    assert dead > 0


def test_the_start_depends_on_the_seed_alone():
    def start(**request):
        data = examples(dataset="penguins", architecture={"hidden": [5]}, **request)
        return Trainer(Network(data)).network.weights.flat.tobytes(), data.parts.tobytes()

    other = {"optimizer": "adam", "learning_rate": 3, "batch_size": 7}
    assert start(loss="cce") == start(loss="mse", training=other)
    assert all(a != b for a, b in zip(start(), start(seed=1), strict=True))


@given(requests)
def test_stopping_at_every_chance_changes_no_bit(request):
    data = examples(**request)
    whole, slices, checkpoint = record(data)[0], [], None
    while checkpoint != b"":
        recorder = Recorder(data)
        if checkpoint:
            recorder.restore(checkpoint)
        slices.append(recorder.advance(deadline=0))
        checkpoint = slices[-1].checkpoint
    assert len(slices) > 1
    assert b"".join(each.metrics for each in slices) == whole.metrics
    assert {frame for each in slices for frame in each.frames} == set(whole.frames)
    assert slices[-1].ending == whole.ending


@given(requests)
@hypothesis.settings(max_examples=120)
def test_the_loop_gives_the_same_numbers_compiled_and_on_numpy(request):
    hypothesis.assume(request["training"]["optimizer"] != "exact")
    data = examples(**merged(request, {"training": {"learning_rate": 0.002}}))
    fast, plain = train(Trainer(Network(data)), 1), train(Trainer(Network(data), partial), 1)
    np.testing.assert_allclose(fast.means, plain.means, rtol=1e-3)
    # Adam takes a whole step along a gradient that is only rounding, so a few weights may differ.
    assert np.isclose(fast.descent.w, plain.descent.w, atol=1e-5).mean() > 0.97


@pytest.mark.parametrize("batch", [None, 50])
def test_a_replay_gives_the_frame_that_the_run_would_have_stored(batch):
    training = {"epochs": 9, "batch_size": batch}
    data = examples(dataset="moons", training=training, heatmaps={"frames": "all"})
    assert Recorder(data, 6).advance(math.inf).frames == [record(data)[0].frames[6]]


@pytest.mark.parametrize(
    "request_",
    [
        {"dataset": "ce-vs-mse", "training": {"learning_rate": 100}},
        {"dataset": "ce-vs-mse", "loss": "mse", "training": {"learning_rate": 100}},
        {"dataset": "spiral", "training": {"optimizer": "sgd", "learning_rate": 1e30}},
        {"dataset": "xor", "training": {"optimizer": "sgd", "l2": 9, "batch_size": 200}},
    ],
)
def test_a_run_that_blows_up_keeps_its_good_epochs_and_says_what_to_change(request_):
    progress, metrics = record(examples(**request_))
    ending = progress.ending
    assert ending.status == "diverged"
    assert f"epoch {progress.epoch + 1}" in recall(ending.error)
    assert "Lower the learning rate" in recall(ending.error)
    assert (
        progress.epoch == metrics["epoch"][-1] == progress.frames[-1].epoch == ending.summary.epoch
    )
    assert np.isfinite(np.frombuffer(progress.metrics, "f4")).all()
    assert ending.summary.train.loss == pytest.approx(metrics["train"]["loss"][-1])
    assert np.sum(ending.summary.train.confusion) == ending.summary.train.rows


def test_dead_units_are_explained():
    summary = record(examples(dataset="ce-vs-mse", training={"learning_rate": 5}))[0].ending.summary
    assert "dead" in recall(summary.advice[0])


def test_cross_entropy_beats_squared_error_on_at_least_95_of_100_seeds():
    def score(seed, loss):
        data = examples(dataset="ce-vs-mse", seed=seed, loss=loss, heatmaps=SMALL_MAPS)
        summary = Recorder(data).advance(math.inf).ending.summary
        return summary.best_accuracy, -summary.best_epoch

    assert sum(score(seed, "cce") > score(seed, "mse") for seed in range(1, 101)) >= 95


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_a_compiled_activation_is_right_to_the_last_digits_from_tiny_to_huge(name):
    network = CompiledNetwork(examples(dataset="wave", architecture={"hidden": [1]}))
    network.layers = network.layers._replace(activation=ACTIVATIONS[name])
    network.weights.flat[:] = [1, 0, 1, 0]
    z = np.outer([1, -1], np.geomspace(1e-12, 1e12, 5000)).ravel().astype(np.float32)
    found = network.predict(np.column_stack([z, np.ones_like(z)])).outputs[0]
    with np.errstate(over="ignore"):
        np.testing.assert_allclose(found, ACTIVATIONS[name].value(z.astype(float)), 5e-7, 1e-30)


@pytest.mark.parametrize("loss", ["cce", "bce"])
@pytest.mark.parametrize("gap", [1e-3, 1, 12, 200, 1e5])
def test_compiled_cross_entropy_stays_exact_however_wrong_the_network_is(loss, gap):
    bias = [0, gap][loss == "bce" :]
    data = examples(
        dataset="moons",
        loss=loss,
        split={"test": 0},
        architecture={"hidden": []},
        initial_weights=[{"weights": [[0, 0]] * len(bias), "bias": bias}],
        training={"epochs": 1},
    )
    expected = (np.logaddexp(0, gap) + np.logaddexp(0, -gap)) / 2  # half of the rows are right
    assert record(data)[1]["train"]["cce"][0] == pytest.approx(expected, rel=1e-6)


@given(st.lists(st.integers(1, 70), min_size=1, max_size=2), st.integers(1, 300))
def test_compiled_products_are_right_for_any_shape(hidden, rows):
    data = examples(dataset="digits", architecture={"hidden": hidden}, split={"train": rows + 10})
    fast, plain = train(Trainer(Network(data)), 0), train(Trainer(Network(data), partial), 0)
    np.testing.assert_allclose(fast.descent.g, plain.descent.g, atol=2e-6)


@pytest.mark.parametrize("frames", [0, 3])
def test_the_best_epoch_is_stored_once_and_is_what_a_replay_gives(frames):
    training = {
        "epochs": 400,
        "optimizer": "adam",
        "learning_rate": 0.03,
        "l2": 0,
        "patience": None,
    }
    data = examples(
        dataset="moons",
        generator={"size": 60, "noise": 0.4},
        split={"validation": 0.5},
        training=training,
        heatmaps={"frames": frames},
    )
    progress = record(data)[0]
    best = progress.ending.summary.best_validation_epoch
    assert 0 < best < 100
    stored = [frame for frame in progress.frames if frame.epoch == best]
    assert stored == Recorder(data, best).advance(math.inf).frames


def test_a_further_loss_is_reported_beside_both_measures_and_has_its_own_floor():
    progress, metrics = record(examples(dataset="blobs", loss="smoothed_cce", split={"test": 0}))
    train, target = progress.ending.summary.train, np.array([0.9, 0, 0]) + 0.1 / 3
    assert train.loss == pytest.approx(metrics["train"]["loss"][-1])
    assert train.cce < -target @ np.log(target) < train.loss < 0.4
