import io
import zipfile

import numpy as np
import onnxruntime
import pytest
from scipy.linalg import subspace_angles
from sklearn.datasets import load_digits, load_iris
from sklearn.decomposition import PCA, KernelPCA
from sklearn.preprocessing import StandardScaler

from fnnlab.errors import Conflict, Invalid, NotFound
from fnnlab_service.studies.projections import plan_projection
from fnnlab_shared.datasets.catalogue import built_in
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.projections import ProjectionRequest
from fnnlab_worker.engine.projecting import Projecting

IRIS = ["sepal_length_cm", "sepal_width_cm", "petal_length_cm", "petal_width_cm"]
NEW = np.array([[5.0, 3.1, 4.2, 1.0], [9.0, 1.0, 0.5, 3.0]])


def test_pca_is_scikit_learns_with_the_covariance_divided_by_n(client):
    rows = load_digits().data
    ours, theirs = client.project("digits", components=12), PCA(12, svd_solver="full").fit(rows)
    np.testing.assert_allclose(ours.eigenvalues, theirs.explained_variance_ * 1796 / 1797)
    np.testing.assert_allclose(ours.explained, theirs.explained_variance_ratio_)
    np.testing.assert_allclose(ours.components, theirs.components_, atol=1e-9)
    np.testing.assert_allclose(ours.scores, theirs.transform(rows), atol=1e-8)
    rebuilt = theirs.inverse_transform(theirs.transform(rows))
    np.testing.assert_allclose(ours.reconstruct(rows[:600]), rebuilt[:600], atol=1e-8)
    assert ours.state.reconstruction_error == pytest.approx(
        ((rows - rebuilt) ** 2).sum(axis=1).mean()
    )


def test_pca_of_an_upload_far_from_the_origin_with_text_and_gaps(client):
    random = np.random.default_rng(0)
    x, kinds = (
        random.normal(size=(9000, 2)) @ [[2, 1], [0, 1]] + 1e9,
        random.choice(["$a", "<b>"], 9000),
    )
    colour = np.where(np.arange(9000) % 9, 1.5 * np.arange(9000), np.nan)
    upload = client.datasets.upload({"u": x[:, 0], "v": x[:, 1], "kind": kinds, "w": colour})
    ours = client.project(upload, features=["u", "v", "kind"], normalize="none", target="w")
    plain = np.c_[x - 1e9, kinds == "$a", kinds == "<b>"]
    np.testing.assert_allclose(
        ours.eigenvalues, np.linalg.eigvalsh(np.cov(plain.T, bias=True))[:1:-1], rtol=1e-6
    )
    np.testing.assert_allclose(ours.project([[*x[0], kinds[0]]]), ours.scores[:1], atol=1e-6)
    assert sum(len(mark.x) for mark in ours.findings().panels[0].marks) == 2000
    with pytest.raises(Conflict):
        client.datasets.delete(upload.id)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"kernel": "linear"}, {"kernel": "linear"}),
        (
            {"kernel": "polynomial", "degree": 2, "coef0": 0.5},
            {"kernel": "poly", "degree": 2, "coef0": 0.5},
        ),
        ({"kernel": "rbf"}, {"kernel": "rbf"}),
        ({"kernel": "rbf", "gamma": 5.0}, {"kernel": "rbf", "gamma": 5.0}),
    ],
)
def test_kernel_pca_is_scikit_learns_also_for_new_points(client, ours, theirs):
    scaler = StandardScaler().fit(rows := load_iris().data)
    model = KernelPCA(3, eigen_solver="dense", **theirs)
    found = client.project("iris", features=IRIS, method="kernel_pca", components=3, **ours)
    np.testing.assert_allclose(found.scores, model.fit_transform(scaler.transform(rows)), atol=1e-7)
    np.testing.assert_allclose(found.eigenvalues, model.eigenvalues_)
    np.testing.assert_allclose(
        found.project(NEW), model.transform(scaler.transform(NEW)), atol=1e-7
    )


def test_components_beyond_the_kernels_rank_are_zero(client):
    found = client.project("circle", method="kernel_pca", kernel="linear", components=4)
    assert not found.eigenvalues[2:].any()
    assert not found.project([[0.3, 9]])[:, 2:].any()


def test_the_preset_parts_the_disc_from_the_ring(client):
    first = client.submit_topic("kernel-pca").wait().scores[:, 0]
    disc, ring = first[::2], first[1::2]
    assert disc.min() > ring.max() or disc.max() < ring.min()


@pytest.mark.parametrize("method", ["pca", "kernel_pca"])
def test_a_projection_gives_the_same_bits_in_slices(method):
    request = ProjectionRequest(dataset="hills", generator={"size": 9000}, method=method, gamma=9.0)
    plan = plan_projection(request, Limits(), built_in)
    slices = [Projecting(plan.table, plan.spec).advance(0)]
    while slices[-1].checkpoint:
        work = Projecting(plan.table, plan.spec)
        work.restore(slices[-1].checkpoint)
        slices.append(work.advance(0))
    assert len(slices) > 2
    assert slices[-1] == Projecting(plan.table, plan.spec).advance(np.inf)


def test_projections_obey_limits_pauses_export_and_deletion(stack, client):
    room, [pupil] = stack.seats(1)
    for wrong in ({"components": 5}, {"rows": 151}, {"features": ["species", "Species"]}):
        with pytest.raises(Invalid):
            pupil.project("iris", **wrong)
    huge = {
        "normalize": "none",
        "method": "kernel_pca",
        "kernel": "polynomial",
        "degree": 20,
        "gamma": 1e12,
    }
    assert "too large" in pupil.project("penguins", **huge).state.error
    client.classes.change(room.id, paused=True)
    waiting = pupil.submit_projection("iris", rows=77)
    assert waiting.refresh(0.2).status == "queued"
    client.classes.change(room.id, paused=False)
    assert len(waiting.wait().scores) == 77
    assert (list(pupil.runs()), len(list(pupil.projections()))) == ([], 2)
    with pytest.raises(NotFound):
        pupil.run(waiting.id)
    assert (
        f"projections/{waiting.id}.json"
        in zipfile.ZipFile(io.BytesIO(client.seats.export(room.seats[0].id))).namelist()
    )
    client.classes.delete(room.id)
    assert stack.redis.keys(f"*{waiting.id}*") + stack.redis.keys(f"*{room.seats[0].id}*") == []


def test_a_linear_autoencoder_finds_the_subspace_of_pca(client):
    run = client.submit_topic("linear-autoencoder").wait()
    weights, rows = run.weights(), run.predictions(part="train")
    pca = PCA(2, svd_solver="full").fit(scaled := weights.scaling.apply(rows.inputs))
    angles = np.degrees(
        subspace_angles(weights.layers[-1].weights.astype(float), pca.components_.T)
    )
    least = ((pca.inverse_transform(pca.transform(scaled)) - scaled) ** 2).sum(axis=1).mean() / 2
    codes = run.codes()
    assert max(*angles, *codes.angles) < 0.5
    assert [codes.pca_mse, codes.mse, run.summary.train.mse] == pytest.approx([least] * 3, 1e-4)
    assert run.summary.train.r2 == pytest.approx(pca.explained_variance_ratio_.sum(), 1e-3)


def test_an_autoencoder_is_a_run_like_any_other(client):
    run = client.train("iris", task="autoencoder", features=IRIS)
    rebuilt = run.predict(rows := load_iris().data).outputs
    assert np.abs(rebuilt - rows).mean() < 0.2
    session = onnxruntime.InferenceSession(run.export("model.onnx"))
    np.testing.assert_allclose(
        session.run(None, {"inputs": rows.astype("f4")})[0], rebuilt, atol=1e-4
    )
    assert b"rebuilt petal_width_cm" in run.export("predictions.csv")
    assert np.shape(run.codes(epoch=7).codes) == (150, 2)
    with pytest.raises(NotFound, match="no heatmap"):
        run.heatmap()


def test_a_picture_keeps_values_apart_that_share_their_first_digits(client):
    seconds = 1_700_000_000 + 1000 * np.arange(8)
    table = client.datasets.upload({"t": seconds, "u": np.arange(8.0) ** 2, "y": list("ab") * 4})
    panels = client.project(table, features=["t", "u"]).findings().panels
    drawn = {x for panel in panels for mark in panel.marks for x in mark.x}
    assert drawn >= set(seconds.tolist())
