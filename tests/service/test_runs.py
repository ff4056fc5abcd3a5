import gzip
import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from PIL import Image
from scipy.special import softmax

from tests.harness import QUICK, eventually, long_run


def forward(weights, rows):
    """The network as the API describes it, in float64."""
    a = (np.array(rows) - weights["scaling"]["offset"]) / weights["scaling"]["scale"]
    for layer in weights["layers"]:
        z = a @ np.transpose(layer["weights"]) + layer["bias"]
        a = {"relu": np.maximum(z, 0), "softmax": softmax(z, axis=1)}[layer["activation"]]
    return a


def test_the_lesson_goes_as_the_course_says(lesson):
    cce, mse = lesson
    first = cce.summary.first_perfect_epoch
    curve = cce.metrics().train
    assert curve.accuracy[first] == 1 > curve.accuracy[:first].max()
    assert curve.loss[-1] < 0.7 * curve.loss[first]
    assert first in cce.frames()
    assert mse.summary.first_perfect_epoch is None
    assert np.mean(cce.heatmap(first).argmax != mse.heatmap(first).argmax) > 0.05
    assert lesson.leader is cce
    for ours, theirs in zip(cce.weights(0).layers, mse.weights(0).layers, strict=True):
        np.testing.assert_array_equal(ours.weights, theirs.weights)


def test_a_run_needs_only_a_dataset(http):
    reply = http.post("/runs", json={"dataset": "penguins"})
    run = reply.json()
    assert (reply.status_code, reply.headers["Location"]) == (202, f"/api/v1/runs/{run['id']}")
    assert run["spec"]["features"] == ["bill_length_mm", "flipper_length_mm"]
    ended = http.get(f"/runs/{run['id']}?wait=999").json()
    assert (ended["status"], ended["epoch"], ended["error"]) == ("finished", 500, None)


def test_metrics_start_at_epoch_0_follow_a_cursor_and_equal_their_csv(http, lesson):
    path = f"/runs/{lesson.runs[1].id}/metrics"
    whole = http.get(path).json()
    assert whole["epoch"] == list(range(1001))
    assert whole["train"]["loss"] == whole["train"]["mse"] != whole["train"]["cce"]
    assert http.get(f"{path}?after=997").json()["train"]["cce"] == whole["train"]["cce"][998:]
    assert http.get(f"{path}?after=1000&wait=30").json()["epoch"] == []
    sheet = pd.read_csv(io.StringIO(http.get(f"{path}.csv").text))
    assert sheet["train_accuracy"].tolist() == pytest.approx(whole["train"]["accuracy"], 1e-12)
    assert sheet["gradient_norm_2"].tolist() == pytest.approx(whole["gradient_norms"][1], 1e-12)


@pytest.mark.parametrize("epoch", ["last", "333"])
def test_a_heatmap_is_what_the_weights_give_in_every_form(http, lesson, epoch):
    run = lesson.runs[0]
    path = f"/runs/{run.id}/heatmaps/{epoch}"
    heatmap = http.get(path).json()
    cells = [[x, y] for y in heatmap["y"] for x in heatmap["x"]]
    expected = forward(http.get(f"/runs/{run.id}/weights?epoch={epoch}").json(), cells)
    assert np.abs(np.reshape(heatmap["probabilities"], (3, -1)).T - expected).max() < 0.004
    assert np.ravel(heatmap["argmax"]).tolist() == expected.argmax(axis=1).tolist()
    assert heatmap["x"][0] < 0.1 < 9.9 < heatmap["x"][-1]
    assert run.heatmap(epoch).argmax.tolist() == heatmap["argmax"]
    plain = http.get(f"{path}.bin", headers={"Accept-Encoding": "identity"})
    assert "Content-Encoding" not in plain.headers
    assert plain.content == http.get(f"{path}.bin").content
    assert Image.open(io.BytesIO(http.get(f"{path}.png?kind=argmax").content)).size == (600, 600)
    assert heatmap["epoch"] in run.frames()


def test_an_epoch_that_the_run_never_had_is_not_found(http, lesson):
    assert http.get(f"/runs/{lesson.runs[0].id}/heatmaps/1001").status_code == 404
    assert http.get(f"/runs/{lesson.runs[0].id}/heatmaps/-1").status_code == 422


def test_predictions_are_by_source_row_in_original_units(client, http):
    run = client.train("penguins")
    reply = http.get(f"/runs/{run.id}/predictions?limit=5000").json()
    rows = {row["row"]: row for row in reply["rows"]}
    assert (len(rows), 4 in rows) == (342, False)
    assert (rows[58]["inputs"], rows[58]["target"]) == ([40.6, 193], "Adelie")
    expected = forward(http.get(f"/runs/{run.id}/weights").json(), [[40.6, 193]])[0]
    assert rows[58]["outputs"] == pytest.approx(expected, abs=1e-5)
    assert run.predict([40.6, 193]).outputs[0] == pytest.approx(expected, abs=1e-5)
    tested = [row["loss"] for row in rows.values() if row["part"] == "test"]
    assert np.mean(tested) == pytest.approx(run.summary.test.loss, 1e-5)
    assert http.get(f"/runs/{run.id}/predictions?offset=342").json()["rows"] == []
    for bad in ([[1]], [[1e300, -1e300]]):
        refusal = http.post(f"/runs/{run.id}/predict", json={"inputs": bad})
        assert (refusal.status_code, refusal.json()["field"]) == (422, "inputs.0")


def test_one_idempotency_key_makes_one_run_even_at_the_same_moment(stack):
    _, (seat, other) = stack.seats(2)

    def post(token, body):
        return stack.http(token).post("/runs", json=body, headers={"Idempotency-Key": "k"})

    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(lambda _: post(seat.token, QUICK).json()["id"], range(8)))
    assert [run.id for run in seat.runs()] == list(ids)
    assert post(seat.token, QUICK | {"seed": 1}).status_code == 422
    assert post(other.token, QUICK).json()["id"] not in ids


def test_a_cancelled_run_keeps_its_epochs_and_frees_its_worker(client):
    run = client.submit(long_run(seed=1))
    eventually(lambda: run.refresh().state.epoch)
    assert run.cancel().status == "cancelled"
    assert client.status().training == 0
    assert run.metrics().epoch.tolist() == list(range(run.state.epoch + 1))
    assert run.heatmap().epoch <= run.state.epoch
    assert 1 not in run.frames()
    assert run.weights(1).epoch == 1  # by a replay


def test_lists_page_without_gaps_while_runs_arrive(stack):
    _, [seat] = stack.seats(1)
    ids, http = [seat.submit(QUICK).id for _ in range(5)], stack.http(seat.token)
    page = http.get("/runs?limit=3").json()
    seat.submit(QUICK)
    rest = http.get(f"/runs?limit=3&cursor={page['next']}").json()
    assert [run["id"] for run in page["items"] + rest["items"]] == ids[::-1]
    assert (rest["next"], rest["total"]) == (None, 6)


def test_a_study_runs_every_combination_or_nothing(stack):
    _, [seat] = stack.seats(1)
    http, vary = stack.http(seat.token), {"loss": ["cce", "mse"], "training.l2": [0, 0.1]}
    for bad in ({"loss": ["cce", "x"]}, {"training.lr": [1]}, {"seed": list(range(501))}):
        assert http.post("/studies", json={"base": QUICK, "vary": bad}).status_code == 422
    assert list(seat.runs()) == []
    study = seat.compare(QUICK, vary=vary)
    found = [(run.spec.loss, run.spec.training.l2, run.status) for run in study]
    assert found == [(loss, l2, "finished") for loss in vary["loss"] for l2 in (0, 0.1)]
    assert [each["runs"] for each in http.get("/studies").json()["items"]] == [study.state.runs]
    study.delete()
    assert list(seat.runs()) == []


def test_a_bundle_holds_each_later_frame_whether_zipped_or_not(http, lesson):
    path = f"/runs/{lesson.runs[0].id}/heatmaps"
    later = [epoch for epoch in lesson.runs[0].frames() if epoch > 5]
    plain, zipped = (
        safetensors.numpy.load(http.get(f"{path}.bin?after=5&gzip={flag}").content)
        for flag in ("false", "true")
    )
    assert plain.keys() == zipped.keys()
    assert len(plain) > 20
    assert {int(epoch) for epoch in plain} <= set(later)
    for epoch, entry in plain.items():
        assert (
            entry.tobytes()
            == gzip.decompress(zipped[epoch])
            == http.get(f"{path}/{epoch}.bin").content
        )
