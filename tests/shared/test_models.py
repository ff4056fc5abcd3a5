"""What every kind of model does. A kind that is not a network shows that nothing else is needed."""

import gzip
import math

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.neighbors import NearestCentroid

from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_shared.errors import NotFound
from fnnlab_shared.models import MODELS, new_model
from fnnlab_shared.models.model import Answers, SelfFitting
from fnnlab_shared.results.heatmaps import Heatmap
from fnnlab_worker.engine.recorder import Recorder
from tests.training import examples, record


class ClassMeans(SelfFitting):
    """Each epoch finds the mean of one more class."""

    def start(self):
        self.arrays = {"means": np.zeros((0, 3))}

    def fit(self):
        (inputs, labels), means = self.examples.part(0), self.arrays["means"]
        self.arrays["means"] = np.vstack([means, inputs[labels == len(means)].mean(axis=0)])
        return True

    def predict(self, inputs):
        z = np.full((3, len(inputs)), -9.0)
        for line, mean in zip(z, self.arrays["means"], strict=False):
            line[:] = -((inputs - mean) ** 2).sum(axis=1)
        return Answers(z, softmax(z, axis=0), z.argmax(axis=0))


COMMON = {"split": {"validation": 0.2}, "heatmaps": {"resolution": 6, "frames": 3}}
CLASSES = {"dataset": "blobs", "generator": {"size": 1500, "classes": 3}, "training": {"epochs": 3}}
REQUESTS = {
    "network": CLASSES,
    "least squares": {"dataset": "hills", "training": {"optimizer": "exact", "l1": 0.001}},
    "class means": CLASSES,
}


@pytest.fixture(params=[*MODELS, "class means"])
def data(request, monkeypatch):
    if request.param == "class means":
        monkeypatch.setitem(MODELS, "network", ClassMeans)
    return examples(**COMMON | REQUESTS[request.param])


def test_the_saved_model_has_the_summarys_loss_and_the_frames_heatmap(data):
    progress, model = record(data)[0], new_model(data)
    model.load(progress.frames[-1].weights)
    assert model.save() == progress.frames[-1].weights
    loss = model.losses(*data.part(1)).mean()
    assert loss == pytest.approx(progress.ending.summary.validation.loss, rel=1e-5)
    classes = data.selection.classes
    heatmap = Heatmap.from_packed(gzip.decompress(progress.frames[-1].heatmap), classes)
    answered = FittedModel(data, model.save()).answer(data.grid(6).points())["outputs"].T
    drawn = heatmap.probabilities if classes else heatmap.values[None]
    np.testing.assert_allclose(drawn.reshape(answered.shape), answered, atol=0.005)


def test_fitting_can_go_on_in_another_worker_after_any_stretch(data):
    metrics, checkpoint = b"", None
    while checkpoint != b"":
        recorder = Recorder(data)
        if checkpoint:
            recorder.restore(checkpoint)
        progress = recorder.advance(deadline=0)
        metrics, checkpoint = metrics + progress.metrics, progress.checkpoint
    whole = record(data)[0]
    assert (metrics, progress.ending) == (whole.metrics, whole.ending)


def test_a_replay_gives_the_stored_frame(data):
    last = record(data)[0].frames[-1]
    assert Recorder(data, replay_to=last.epoch).advance(math.inf).frames == [last]


def test_another_kind_gets_a_true_summary_and_has_no_layers_to_show(monkeypatch):
    monkeypatch.setitem(MODELS, "network", ClassMeans)
    data = examples(**COMMON | CLASSES | {"generator": {"classes": 3, "noise": 0.5}})
    progress, (inputs, labels) = record(data)[0], data.part(0)
    theirs = NearestCentroid().fit(inputs[:, :-1], labels).score(inputs[:, :-1], labels)
    assert progress.ending.summary.train.accuracy == pytest.approx(theirs)
    with pytest.raises(NotFound, match="not a network"):
        FittedModel(data, progress.frames[-1].weights).describe()
