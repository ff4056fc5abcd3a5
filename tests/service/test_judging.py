"""A result on one's own table comes with what it is worth."""

import io
import json
from importlib.resources import files

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from sklearn import datasets, linear_model, metrics, pipeline, preprocessing

from fnnlab.errors import Invalid
from fnnlab_shared.datasets.catalogue import catalogue
from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.datasets.splits import TEST, TRAIN
from tests.harness import run_cli


def table(rows=300, seed=0):
    """`kind` follows from a and, less so, from b. The others are noise."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 4)).round(3), columns=[*"cadb"])
    score = 2 * frame.a + frame.b + random.normal(0, 0.5, rows)
    return frame.assign(kind=np.where(score > 0, "up", "down"))


def public(name):
    return getattr(datasets, f"load_{name}")(as_frame=True).frame


SOUND, NOISE = table(), table(seed=1)
SCORES = (SOUND.a * 1.5 + NOISE.a / 2 + 5).round().clip(1, 9)
UNSOUND = {
    "leak": (SOUND.assign(paid=NOISE.a + 20 * (SOUND.kind == "up")), {}, "'paid' alone gives"),
    "copy": (SOUND.assign(alive=SOUND.kind == "up"), {"features": ["a", "alive"]}, "'alive' alone"),
    "value leak": (SOUND.assign(f=SOUND.a * 1.8 + 32), {"target": "f"}, "'a' alone gives 'f'"),
    "id": (SOUND.assign(ID=range(300)), {"features": ["a", "ID"]}, "'ID' seems to be an id"),
    "date": (SOUND.assign(Date=range(46_000, 46_300)), {"target": "Date"}, "an id or a date"),
    "rare": (SOUND.assign(kind=["ill"] * 15 + ["well"] * 285), {}, "'ill' is rare"),
    "95%": (SOUND.assign(kind=["ill"] * 15 + ["well"] * 285), {}, "commonest class gives 95%"),
    "noise": (SOUND.assign(kind=NOISE.kind), {}, "not clearly better than guessing"),
    "noisy value": (SOUND.assign(kind=NOISE.a), {}, "always guessing the mean"),
    "overfitting": (
        SOUND.assign(kind=NOISE.kind),
        {"training": {"l1": 0, "l2": 0, "epochs": 400}},
        "Overfitting: 'kind'",
    ),
    "few": (SOUND[:40], {}, "Only 8 held-out row(s)"),
    "none": (SOUND[:20], {}, "No row is held out"),
    "twice": (pd.concat([SOUND, SOUND]), {}, "duplicates of training rows"),
    "scores": (SOUND.assign(kind=SCORES), {}, "Each number in 'kind' is taken as a class"),
    "codes": (SOUND.assign(label=SCORES), {"task": "regression"}, "'label' is taken as an amount"),
}


@pytest.mark.parametrize("case", UNSOUND)
def test_each_way_to_be_misled_has_its_warning(client, case):
    frame, settings, warning = UNSOUND[case]
    settings = {"target": "label" if "label" in frame else "kind"} | settings
    assert warning in " ".join(client.train(frame, **settings).summary.advice)


def test_a_pixel_that_tells_two_shapes_apart_is_no_leak(client):
    frame, _settings, warning = UNSOUND["leak"]
    run = client.train(frame, target="kind", normalize="common", training={"epochs": 1})
    assert warning not in " ".join(run.summary.advice)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes", "digits"])
def test_a_sound_run_has_no_warning_and_yardsticks_that_agree_with_scikit_learn(client, name):
    frame = public(name)
    run = client.train(frame)
    assert run.summary.advice == []
    rows, test = run.predictions(), run.summary.test
    x, y, held_out = frame[run.spec.features], frame.target, rows.part == "test"
    linear = linear_model.LogisticRegression if run.data.classes else linear_model.LinearRegression
    fitted = pipeline.make_pipeline(preprocessing.StandardScaler(), linear())
    expected = fitted.fit(x[~held_out], y[~held_out]).score(x[held_out], y[held_out])
    assert (test.linear_accuracy or test.linear_r2) == pytest.approx(expected, abs=0.015)
    assert test.score > expected - 0.04
    if run.data.classes:
        assert test.majority_accuracy == np.mean(y[held_out] == y[~held_out].mode()[0])
        pair = rows.target[held_out], rows.predicted[held_out]
        assert test.recall == pytest.approx(metrics.recall_score(*pair, average=None))
        assert test.precision == pytest.approx(metrics.precision_score(*pair, average=None))


def test_built_in_datasets_get_no_warning_and_keep_their_rows(client):
    runs = {each.id: client.submit(each) for each in client.datasets if not each.owner}
    advice = {name: run.wait().summary.advice for name, run in runs.items()}
    assert "is rare" in advice.pop("falls")[-1]  # which is its lesson
    assert ["No row is held out" in said for said in advice.pop("picnic")] == [True]
    assert {name: said for name, said in advice.items() if said} == {}
    assert sum(runs["penguins-sex"].data.rows.values()) == 333


def test_a_pixel_that_only_a_new_row_has_does_not_upset_the_answer(client):
    frame = SOUND.assign(dark=0.0)
    run = client.train(frame, target="kind", features=[*"ab", "dark"])
    quiet, loud = (run.predict([[1, 1, value]]) for value in (0, 255))
    np.testing.assert_array_equal(quiet.outputs, loud.outputs)
    assert quiet.advice == []
    assert "'dark' is far outside the training range" in loud.advice[0]


def test_gaps_are_filled_from_the_training_rows_in_every_way_out(client):
    frame = SOUND.assign(a=SOUND.a.mask(NOISE.a > 1), c=NOISE.kind.mask(NOISE.b > 1))
    run = client.train(frame)
    rows = run.predictions()
    assert (run.spec.missing, run.data.dropped_rows) == ("fill", 0)
    training, features = frame[rows.part == "train"], run.spec.features
    model = json.loads(run.export("model.json"))
    assert model["fill"][:2] == [training.c.mode()[0], pytest.approx(training.a.median())]

    moved = frame.assign(a=frame.a + 100 * (rows.part == "test"))
    np.testing.assert_array_equal(
        client.train(moved).weights().layers[0].weights, run.weights().layers[0].weights
    )
    answer = run.predict(frame)
    np.testing.assert_allclose(answer.outputs, rows.outputs, atol=1e-6)
    assert "'a' has no value" in " ".join(answer.advice)
    for sheet in (run.predict_file(frame), run.export("predictions.csv")):
        assert pd.read_csv(io.BytesIO(sheet)).predicted.tolist() == rows.predicted.tolist()
    coded = frame.assign(c=frame.c.map({"down": 0, "up": 1}))[features].to_numpy("f4")
    [outputs] = onnxruntime.InferenceSession(run.export("model.onnx")).run(None, {"inputs": coded})
    np.testing.assert_allclose(outputs, rows.outputs, atol=1e-4)

    dropping = client.train(frame, missing="drop")
    assert dropping.data.dropped_rows == len(frame) - len(frame.dropna())
    with pytest.raises(Invalid, match="fills no gaps"):
        dropping.predict(frame)


def test_new_rows_are_read_as_the_training_table_was(client, tmp_path):
    frame = SOUND.assign(c=["01219", "10437"] * 150, d=["NA", "EU", "AS", "AF"] * 75)
    run = client.train(frame.assign(a=frame.a.mask(NOISE.a > 1, -999)))
    (file := tmp_path / "new.csv").write_text("c,a,d,b\n1219,-999,NA,\n")
    sheet = pd.read_csv(io.BytesIO(run.predict_file(file)))
    assert sheet.predicted[0] == run.predict([["01219", None, "NA", None]]).predicted[0]
    assert "far outside" not in sheet.warning[0]


def test_importance_is_the_score_lost_by_shuffling(client):
    run = client.train(SOUND)
    found, held_out = run.importance(), SOUND[run.predictions().part == "test"]
    assert [item.feature for item in found.items][:2] == run.spec.heatmaps.axes == ["a", "b"]
    assert (found.part, found.score) == ("test", pytest.approx(run.summary.test.accuracy))
    random = np.random.default_rng(0)
    shuffled = pd.concat(held_out.assign(a=random.permutation(held_out.a)) for _ in range(50))
    expected = found.score - np.mean(run.predict(shuffled).predicted == shuffled.kind)
    assert found.items[0].drop == pytest.approx(expected, abs=0.05)


def test_row_numbers_agree_between_notes_and_results(client, tmp_path):
    frame = SOUND.astype({"a": object})
    frame.loc[41, ["a", "b"]] = "broken", 7.5
    (file := tmp_path / "titled.csv").write_text("My data\n\n" + frame.to_csv(index=False))
    dataset = client.datasets.upload(file)
    assert "'broken' in row(s) 42 " in dataset.notes[1]
    assert dataset.notes[1].endswith("In the file: row(s) 45.")
    sheet = pd.read_csv(io.BytesIO(client.train(dataset, missing="fill").export("predictions.csv")))
    assert sheet.set_index("row").loc[42, ["b", "filled"]].tolist() == [7.5, "a"]


def test_uploaded_islands_teach_the_same_as_the_built_in_ones(client):
    islands = pd.read_csv(files("fnnlab_data") / "ce-vs-mse.csv")
    cce, mse = study = client.compare(islands)
    assert {run.spec.training.optimizer for run in study} == {"momentum"}
    assert study.leader is cce
    assert cce.summary.train.accuracy >= mse.summary.train.accuracy
    assert "With Adam" in study.state.comparison.caveat
    chosen = client.compare(islands, training={"optimizer": "adam", "epochs": 2})
    assert "These runs use Adam" in chosen.caveat


def test_the_cli_shows_roles_yardsticks_and_importance_through_a_windows_pipe(stack, tmp_path):
    frame = SOUND.rename(columns={"a": "Δt, in s"}).assign(ID=range(300))
    frame.to_csv(file := tmp_path / "own.csv", index=False)

    def said(*words):
        done = run_cli(words, stack.env | {"PYTHONIOENCODING": "cp1252"}, errors="replace")
        assert done.returncode == 0, done.stderr
        return " ".join(done.stdout.split())

    preview = said("dataset", "preview", file, "--leave-out", "c")
    assert "kind category target" in preview
    assert "c number unused" in preview
    assert "ID number unused (identifier)" in preview
    trained = said("train", file, "--features", "Δt, in s,b,c", "--leave-out", "c")
    assert "Features: ?t, in s, b " in trained
    assert trained.index("Test accuracy") < trained.index("Training accuracy")
    for words in ("Recall Precision", "kind: ", "right on 60 test rows. Always guessing gives"):
        assert words in trained
    assert "lost when shuffled ?t, in s" in said("importance", "last")


def test_the_linear_model_on_pictures_is_as_good_as_scikit_learns(client):
    run = client.train("mnist", architecture={"hidden": []}, training={"epochs": 1})
    examples = Examples(catalogue()["mnist"].load(), run.spec)
    fitted = linear_model.LogisticRegression(tol=1e-3).fit(*examples.part(TRAIN))
    expected = fitted.score(*examples.part(TEST))
    assert run.summary.test.linear_accuracy == pytest.approx(expected, abs=0.01)
