import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from fnnlab.errors import Invalid, NotFound
from fnnlab_service.studies.students_t import student_t
from tests.harness import QUICK, eventually, fingerprint, long_run
from tests.training import examples

LINE = {
    "dataset": "wave",
    "generator": {"size": 43, "noise": 0.2},
    "training": {"optimizer": "exact"},
}


@given(st.integers(1, 499))
def test_students_t_is_scipys(freedom):
    assert student_t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), 1e-5)


@given(st.integers(2, 9), st.integers(30, 90), st.integers(0, 99))
def test_folds_are_stratified_cover_every_row_once_and_scale_by_themselves(folds, size, seed):
    request = {"dataset": "blobs", "generator": {"size": size, "classes": 3}, "seed": seed}
    each = [
        examples(**request, split={"test": 7, "folds": folds, "fold": n + 1}) for n in range(folds)
    ]
    test, labels = each[0].parts == 2, each[0].selection.targets
    assert (sum(data.parts == 1 for data in each) == ~test).all()
    assert (
        np.ptp([np.bincount(labels[data.parts == 1], minlength=3) for data in each], axis=0).max()
        <= 1
    )
    for data in each:
        assert np.bincount(data.parts).tolist() == list(data.part_sizes.values())
        inputs = data.part(0)[0][:, :-1]
        assert [*inputs.min(axis=0), *inputs.max(axis=0)] == pytest.approx([-1, -1, 1, 1])


def test_cross_validation_agrees_with_numpy_and_scores_the_test_rows_once(client, http):
    study = client.cross_validate(LINE, vary={"derived.degree": [1, 3, 9]}, folds=4)
    errors = np.zeros((3, 4))
    for at, run in enumerate(study):
        rows = run.predictions()
        train, held = rows.part == "train", rows.part == "validation"
        assert len(rows.row) == 43 - 11
        fit = np.polynomial.Polynomial.fit(
            rows.inputs[train, 0], rows.target[train], run.spec.derived.degree
        )
        errors.flat[at] = np.sqrt(np.mean((fit(rows.inputs[held, 0]) - rows.target[held]) ** 2))
        assert (run.summary.test, run.metrics().test, run.data.rows["test"]) == (None, None, 0)
        assert len(run.points().row) == 32
    found = study.statistics
    assert [s.validation.mean for s in found.settings] == pytest.approx(errors.mean(axis=1))
    assert [s.validation.deviation for s in found.settings] == pytest.approx(
        errors.std(axis=1, ddof=1)
    )
    assert study.best == {"derived.degree": 3}
    gaps = errors[0] - errors[1]
    interval = stats.t.interval(0.95, 3, gaps.mean(), np.sqrt(gaps.var(ddof=1) * (1 / 4 + 1 / 3)))
    assert (found.settings[0].difference.low, found.settings[0].difference.high) == pytest.approx(
        interval, 1e-5
    )

    final = study.final
    assert (final.spec.derived.degree, final.data.rows) == (
        3,
        {"train": 32, "validation": 0, "test": 11},
    )
    assert set(final.predictions(part="test").row).isdisjoint(rows.row)
    assert f"{final.summary.test.rmse:.3f}" in study.findings().notes[0]
    study.delete()
    assert http.get(f"/runs/{final.id}").status_code == 404


def test_seeds_give_paired_differences_and_bands_and_no_heatmaps_are_kept(stack, client):
    study = client.compare(QUICK | {"heatmaps": {}}, seeds=6)
    scores = np.reshape([run.summary.test.accuracy for run in study], (2, 6))
    best = study.statistics.best
    expected = stats.ttest_rel(scores[1 - best], scores[best]).confidence_interval()
    gap = study.statistics.settings[1 - best].difference
    assert (gap.low, gap.high) == pytest.approx(expected, 1e-4)
    curves = np.array([run.metrics().train.accuracy for run in study.runs[:6]])
    band = study.curves().settings[0]
    assert band.train.mean == pytest.approx(curves.mean(axis=0)[band.epoch])
    assert band.train.deviation == pytest.approx(curves.std(axis=0, ddof=1)[band.epoch], abs=1e-6)

    member = study.runs[3]
    computation = stack.redis.hget(f"fnnlab:run:{member.id}", "computation").decode()
    assert stack.redis.hgetall(f"fnnlab:computation:{computation}:heatmaps") == {b"20": b""}
    alone = client.train(member.spec, heatmaps={"frames": "all"})
    for epoch in ("last", 5):
        assert (member.heatmap(epoch).probabilities == alone.heatmap(epoch).probabilities).all()


def test_no_seed_of_a_choosing_study_trains_on_a_test_row(client):
    study = client.sweep(QUICK, vary={"training.l2": [0, 1]}, seeds=3)
    tested = set(study.final.predictions(part="test").row)
    assert len(tested) == 80
    assert all(tested.isdisjoint(run.predictions().row) for run in study)
    assert len({run.summary.train.loss for run in study}) == 6


def test_members_have_the_bits_of_single_runs_beside_one_that_diverges(client, http):
    base = QUICK | {"training": {"epochs": 3000, "optimizer": "sgd", "batch_size": 100}}
    study = client.compare(base, vary={"training.learning_rate": [0.1, 1e9, 0.3, 0.5]})
    assert [run.status for run in study] == ["finished", "diverged", "finished", "finished"]
    assert study.statistics.settings[1].finished == 0
    members = [fingerprint(http, run.id) for run in study]
    study.delete()
    assert [fingerprint(http, client.train(run.spec).id) for run in study] == members


def test_a_study_is_concluded_unwatched_and_after_a_restart(own_stack):
    room, [pupil] = own_stack.seats(1)
    own_stack.client().classes.change(room.id, paused=True)
    study = pupil.submit_study(LINE, folds=3)
    [api] = own_stack.children("api")
    own_stack.client().classes.change(room.id, paused=False)
    api.kill()
    eventually(lambda: own_stack.redis.hget(f"fnnlab:study:{study.id}", "final"))
    assert study.wait().final.summary.test.rows == 11
    assert own_stack.client().seats.get(room.seats[0].id).unfinished == 0
    own_stack.client().classes.delete(room.id)
    assert own_stack.redis.keys("fnnlab:[rcsdu]*:*") == []


def test_a_cancelled_or_hopeless_study_has_no_final_run(client):
    cancelled = client.submit_study(long_run(81), folds=2).cancel()
    hopeless = client.cross_validate(
        QUICK, folds=2, training={"optimizer": "sgd", "learning_rate": 1e20}
    )
    assert [(each.wait(10).status, each.final) for each in (cancelled, hopeless)] == [
        ("cancelled", None),
        ("finished", None),
    ]
    assert "No setting" in hopeless.findings().headline


@pytest.mark.parametrize(
    ("design", "field"),
    [
        ({}, None),
        ({"seeds": 501}, "vary"),
        ({"seeds": 2, "vary": {"seed": [1]}}, "vary"),
        ({"folds": 301}, "split.folds"),
        ({"seeds": 2, "choose": True}, "choose"),
        ({"folds": 2, "choose": True, "vary": {"split.test": [10, 20]}}, "vary"),
        ({"folds": 2, "vary": {"split.test": [10, 20]}}, "vary"),
        ({"folds": 2, "vary": {"split.seed": [1, 2]}}, "vary"),
        ({"vary": {"task": ["classification", "autoencoder"]}}, "vary"),
        ({"seeds": 2, "metric": "r2"}, "metric"),
        ({"samples": 5}, "dataset"),
    ],
)
def test_a_study_that_makes_no_sense_is_refused(client, design, field):
    with pytest.raises(Invalid) as refusal:
        client.submit_study(QUICK, **design)
    assert refusal.value.field == field


def test_settings_are_not_compared_in_different_units(client):
    with pytest.raises(Invalid, match="rmse, mae, r2"):
        client.compare(LINE, vary={"normalize": ["minmax", "none"]}, metric="mse")


def test_the_test_score_stays_with_its_setting_when_a_run_is_deleted(client):
    study = client.cross_validate(LINE, vary={"derived.degree": [1, 3]}, folds=2)
    study.runs[-1].delete()
    findings = study.findings()
    assert ("degree 1" in findings.headline, "degree 3" in findings.notes[0]) == (True, True)


def test_a_bump_along_a_penalty_is_no_double_descent(client):
    study = client.submit_study(LINE, vary={"training.l2": [0.001, 10, 0.0001]}, samples=5)
    assert "Double descent" not in str(study.findings())


def test_bias_and_variance_are_those_of_independent_fits_and_add_up(client):
    study = client.submit_study(LINE, vary={"derived.degree": [1, 5]}, samples=25)
    for found, degree in zip(study.bias_variance().settings, (1, 5), strict=True):
        x, fits = np.array(found.x), []
        for seed in range(25):
            data = examples(
                **LINE | {"generator": {"size": 43, "noise": 0.2, "seed": seed}}
            ).selection
            fits.append(np.polynomial.Polynomial.fit(data.inputs[:, 0], data.targets, degree)(x))
        np.testing.assert_allclose(found.fits, fits, atol=1e-9)
        assert found.bias2 == pytest.approx(
            np.mean((np.mean(fits, axis=0) - np.sin(np.pi * x)) ** 2)
        )
        assert found.variance == pytest.approx(np.var(fits, axis=0).mean())
        assert found.test_error == pytest.approx(found.bias2 + found.variance + 0.04, 0.05)
    with pytest.raises(NotFound):
        client.compare(QUICK).bias_variance()


def test_the_preset_shows_double_descent(client):
    study = client.submit_topic("double-descent")
    found = study.bias_variance().settings
    errors = np.array([each.test_error for each in found])
    peak = 2 + errors[2:].argmax()
    assert errors[0] > 1.2 * errors[:peak].min() < errors[peak] > 1.5 * errors[-1]
    assert found[peak].train_error < found[peak].noise < found[3].train_error
    assert "Double descent" in str(study.findings())
    study.delete()


def test_a_lasso_path_loses_its_weights_and_a_ridge_path_keeps_them(client):
    lasso, ridge = (
        np.array(client.submit_topic(name).coefficients().weights) for name in ("lasso", "ridge")
    )
    assert np.count_nonzero(lasso, axis=1)[[0, -3, -1]].tolist() == [16, 2, 0]
    assert ridge.all()
    assert (np.diff(np.linalg.norm(ridge, axis=1)) < 0).all()


def test_a_topic_on_another_dataset_leaves_the_first_ones_settings_behind(client):
    study = client.submit_topic("lasso", {"base.dataset": "plane", "folds": 2}).wait()
    assert study.final.spec.features == ["x1", "x2"]
    pca = client.submit_topic("kernel-pca", {"dataset": "iris"}).wait()
    assert pca.scores.shape == (150, 2)
    with pytest.raises(Invalid, match=r"base\.dataset\.x"):
        client.submit_topic("lasso", {"base.dataset.x": 1})
