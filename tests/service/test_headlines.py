"""What a topic says is true, also far from its example."""

import numpy as np
import pytest
from scipy import stats

from fnnlab_service.studies.examples import TOPICS
from fnnlab_service.studies.students_t import any_differ
from fnnlab_shared.errors import Invalid
from tests.harness import long_run

WAVE = {"dataset": "wave", "training": {"optimizer": "exact"}}
DRAW = "No difference beyond chance"


@pytest.mark.parametrize(
    "text", ["K = [[1,2],[2,1]]", "K=1 2\n2 1", "G := {{1,2},{2,1}}", "K = np.array([[1,2],[2,1]])"]
)
def test_a_named_matrix_keeps_its_first_row(client, text):
    check = client.check_kernel(gram=text)
    assert (check.verdict, check.eigenvalues) == ("invalid", pytest.approx([3, -1]))
    assert "eigenvalues are 3; -1." in check.findings.notes[0]


@pytest.mark.parametrize("text", ["[[1,2]]", "1 200", "Zeile 1,2\n2,1", "K(x) = [[1,2],[2,1]]"])
def test_no_part_of_a_matrix_is_judged_for_the_whole(client, text):
    with pytest.raises(Invalid, match="row"):
        client.check_kernel(gram=text)


@pytest.mark.parametrize("repeats", [{}, {"folds": 3}, {"samples": 4}])
def test_a_setting_with_no_effect_has_no_best_value(client, repeats):
    study = client.submit_study(WAVE, vary={"training.learning_rate": [0.1, 1, 3]}, **repeats)
    findings = study.findings()
    assert findings.headline.startswith(DRAW)
    assert "★" not in str(findings.table)
    assert all(mark.kind != "star" for panel in findings.panels for mark in panel.marks)


def test_no_seed_is_the_best(client):
    study = client.submit_study("moons", training={"epochs": 5}, vary={"seed": [1, 2, 3]})
    assert study.findings().headline.startswith(DRAW)


def test_a_difference_counts_where_a_paired_t_test_finds_it():
    for best, other in np.random.default_rng(0).normal([[0], [0.8]], size=(50, 2, 8)):
        found = any_differ([dict(enumerate(best)), dict(enumerate(other))])
        assert found == (stats.ttest_rel(best, other).pvalue < 0.05)


@pytest.mark.parametrize("name", ["ridge", "lasso"])
def test_in_its_example_the_penalty_helps(client, name):
    study = client.submit_topic(name).wait()
    weakest, *others = (each.validation.mean for each in study.statistics.settings)
    assert weakest > 1.3 * min(others) < others[-1]
    assert study.findings().headline.startswith("Best: L")


@pytest.mark.parametrize("name", ["bias-variance", "double-descent"])
def test_a_ripple_without_noise_is_no_double_descent(client, name):
    study = client.submit_topic(name, {"base.generator.noise": 0})
    assert "no second descent" in str(study.findings())
    study.delete()


def test_a_seat_has_room_to_try_double_descent_several_times(stack):
    classroom, [seat] = stack.seats(1)
    stack.client().classes.change(classroom.id, paused=True)
    for noise in range(4):
        seat.submit_topic("double-descent", {"base.generator.noise": 1 + noise})
    assert stack.http(seat.token).get("/studies").json()["total"] == 4
    stack.http().delete(f"/classes/{classroom.id}").raise_for_status()


def test_gamma_suits_the_spread_of_the_data(client):
    found = client.submit_topic("kernel-pca", {"dataset": "digits"}).wait()
    assert found.explained.sum() > 0.1  # with the example's, each of 1,797 would have as much


@pytest.mark.parametrize("name", [name for name in TOPICS if "base" in TOPICS[name]["request"]][:5])
@pytest.mark.parametrize("dataset", ["iris", "plane"])
def test_a_study_starts_on_other_data(client, name, dataset):
    repeats = "folds" if "folds" in TOPICS[name]["request"] else "seeds"
    changes = {"base.dataset": dataset, repeats: 2, "base.training.epochs": 1}
    study = client.submit_topic(name, changes).wait()
    assert all(each.finished for each in study.statistics.settings)


def test_another_target_keeps_the_other_inputs(http):
    changes = {"base.target": "bill_depth_mm"}
    base = http.post("/topics/ridge", json={"changes": changes}).json()["request"]["base"]
    assert base["features"] == ["bill_length_mm", "flipper_length_mm", "year", "sex"]


def test_a_stopped_study_says_so_and_shows_what_it_has(client):
    study = client.submit_study(long_run(17), vary={"training.epochs": [3, 100_000]}, seeds=2)
    for run in study.runs[:2]:
        run.wait()
    study.cancel()
    findings = study.findings()
    assert findings.headline == "Stopped after 2 of 4 runs."
    assert (findings.notes[0].startswith("epochs 3."), bool(findings.panels)) == (True, True)


def test_a_setting_that_matters_has_a_best_value(client):
    assert client.submit_topic("cross-validation").findings().headline.startswith("Best: degree 3")


def test_the_confusion_of_every_frame_agrees_with_its_accuracy(http, lesson):
    run = lesson.runs[0]
    frames = http.get(f"/runs/{run.id}/confusion").json()["frames"]
    accuracy = http.get(f"/runs/{run.id}/metrics").json()["train"]["accuracy"]
    assert frames[0]["parts"][0]["confusion"] == run.summary.train.confusion
    found = {each["epoch"]: each["parts"][0]["accuracy"] for each in frames}
    assert len(found) > 20
    assert found == pytest.approx({epoch: accuracy[epoch] for epoch in found})
