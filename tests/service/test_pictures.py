"""Reading drawings, seeing why, and archives of pictures."""

import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageDraw

from benchmarks import school_forms
from fnnlab.errors import Invalid
from fnnlab_service.tables import exact_tables
from fnnlab_service.tables.picture_folders import is_archive, read_folders
from fnnlab_shared.datasets.pictures import labels_of, pixels_of
from fnnlab_shared.datasets.strokes import fitted, rasterised
from fnnlab_shared.specs.datasets import ReadingOptions
from fnnlab_shared.specs.limits import Limits
from tests.drawn import SHAPES, SMALL, shape

LINE = [[[0, 0], [0, 1]]]


@pytest.fixture(scope="module")
def linear(stack):
    settings = {"architecture": {"hidden": []}, "augment": {"enabled": False}}
    return stack.client().train("mnist", training={"epochs": 15}, **settings)


def test_handwriting_reads_mnist_and_the_forms_of_german_and_american_schools(client):
    run = client.train("handwriting")
    assert run.summary.test.accuracy >= 0.97
    for forms in (school_forms.GERMAN, school_forms.AMERICAN):
        digits, drawings = zip(*school_forms.drawings(forms, each=2), strict=True)
        assert np.mean(run.read(drawings).predicted == digits) >= 0.95


@pytest.mark.parametrize(
    ("body", "field", "said"),
    [
        ({}, "inputs", "either"),
        ({"drawings": [LINE], "inputs": [[0]]}, "inputs", "either"),
        ({"drawings": [LINE, []]}, "drawings.1", "empty"),
        ({"drawings": [[[], []]]}, "drawings.0", "empty"),
        ({"drawings": [[[[3, 4], [3, 4]]]]}, "drawings.0", "single point"),
        ({"drawings": [[[[0, 1, 2]]]]}, "drawings.0.0.0", "at most 2"),
        ({"drawings": [[LINE[0] * 1001]]}, "drawings.0", "2,002 points is over the limit of 2,000"),
        ({"drawings": [LINE * 101]}, "drawings.0", "101 strokes"),
        ({"drawings": [LINE] * 101}, "drawings", "at most 100"),
        ({"drawings": [LINE] * 2, "explain": True}, "explain", "limit of 1"),
    ],
)
def test_a_drawing_that_cannot_be_read_is_named_with_the_cause(http, linear, body, field, said):
    reply = http.post(f"/runs/{linear.id}/predict", json=body)
    assert (reply.status_code, reply.json()["field"]) == (422, field)
    assert said in reply.json()["detail"]


def test_a_run_on_a_table_reads_no_drawings(lesson):
    with pytest.raises(Invalid, match="not whole pictures"):
        lesson.runs[0].read([LINE])


def test_for_a_linear_model_the_ink_that_decided_is_ink_times_weight(linear):
    seven = [[(0, 0), (6, 0), (2, 10)]]
    ink, layer = rasterised(fitted(seven)).reshape(28, 28) / 255, linear.weights().layers[0]
    best, second = np.argsort(-linear.read([seven]).outputs[0])[:2]
    gains = np.pad(ink * (layer.weights[best] - layer.weights[second]).reshape(28, 28), 1)
    expected = ink * np.lib.stride_tricks.sliding_window_view(gains, (3, 3)).sum(axis=(2, 3))
    why = linear.why(seven)
    assert why.headline == f"Read as {best}, ahead of {second}"
    np.testing.assert_allclose(why.strips[0].pictures[0], ink, atol=0.006)
    np.testing.assert_allclose(
        why.strips[1].pictures[0], expected / abs(expected).max(), atol=0.006
    )


def test_a_units_picture_is_its_weights_and_a_zero_dislikes_ink_in_its_middle(linear):
    [strip], weights = (
        linear.unit_pictures(offset=0, limit=3).strips,
        linear.weights().layers[0].weights,
    )
    assert (strip.captions, strip.signed) == (["0", "1", "2"], True)
    np.testing.assert_allclose(
        np.ravel(strip.pictures[2]), weights[2] / abs(weights[2]).max(), atol=0.006
    )
    assert np.array(strip.pictures[0])[13:16, 13:16].max() < 0


def test_the_misread_pictures_are_the_mistakes_of_the_test_part(linear):
    wrong, misread = round(1000 * (1 - linear.summary.test.accuracy)), linear.misread(limit=2)
    assert misread.headline == f"{wrong} of 1,000 held-out pictures are misread"
    worst = linear.rows(part="test", sort="-loss", limit=2).rows
    assert misread.strips[0].captions == [f"{row.target} → {row.predicted}" for row in worst]
    assert linear.predict([worst[0].inputs]).advice == []
    assert linear.try_on("handwriting").accuracy == linear.summary.test.accuracy


def test_a_comparison_of_augmentation_is_judged_on_the_test_part(client, http):
    study = client.compare("digits", vary={"augment.enabled": [False, True]}, **SMALL)
    left, right = (run.id for run in study.runs)
    verdict = http.get(f"/runs/{left}/captions", params={"beside": right}).json()["verdict"]
    assert verdict.startswith("Test: the run with “Vary the pictures: ")


def test_the_cli_reads_a_drawing_and_saves_why(stack, linear, tmp_path):
    (file := tmp_path / "one.json").write_text(json.dumps(LINE), "utf-16")
    done = stack.cli("pictures", "read", linear.id, file, "-o", tmp_path / "why.png")
    assert "Read as 1" in done.stdout
    assert Image.open(tmp_path / "why.png").width > 500


def sketched(label, writer, ink="black", ground="white", pen=2, kind="PNG", **saving):
    picture = Image.new("RGBA" if kind == "PNG" else "RGB", (400, 300), ground)
    for stroke in shape(label, writer):
        ImageDraw.Draw(picture).line((2 * stroke - 40).ravel().tolist(), ink, pen, "curve")
    picture.save(file := io.BytesIO(), kind, **saving)
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def read(files, options=None, **limits):
    return read_folders(zipped(files), ReadingOptions(**options or {}), Limits(**limits))


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"pen": 12},
        {"ink": "white", "ground": "black"},
        {"ground": (0, 0, 0, 0)},
        {"ink": "navy", "ground": "tan", "kind": "JPEG", "pen": 4},
    ],
)
def test_a_picture_of_a_drawing_becomes_what_the_pad_would_give(how):
    table, _ = read({f"{label}/1.png": sketched(label, 1, **how) for label in SHAPES})
    for label, picture in zip(labels_of(table, "label"), pixels_of(table), strict=True):
        drawn = rasterised(fitted(shape(label, 1)))
        near = [
            np.roll(picture, 28 * y + x) for y in (-1, 0, 1) for x in (-1, 0, 1)
        ]  # centring rounds
        assert np.corrcoef(drawn, near)[0, 1:].max() > 0.9


def test_an_archive_as_people_make_it_is_read_with_a_note_on_all_that_is_left_out():
    ring, cross = sketched("ring", 1), sketched("cross", 1)
    files = {"Mine/Ba\u0308r/a.PNG": ring, "Mine/Bär/copy.png": ring, "Mine\\x\\a.png": cross}
    files |= {"Mine/x/bad.png": b"no", "Mine/x/IMG.heic": b"", "Mine/cover.png": ring}
    files |= {"__MACOSX/Mine/x/._a.png": b"", "Mine/x/Thumbs.db": b"", "Mine/x/.DS_Store": b""}
    table, info = read(files)
    assert labels_of(table, "label") == ["Bär", "x"]
    notes = " ".join(info.notes)
    assert all(each in notes for each in ("bad.png", "IMG.heic", "cover.png", "same as another"))
    assert "Thumbs" not in notes


def test_pictures_are_passed_on_with_a_lesson_as_pictures():
    table, info = read({f"{label}/1.png": sketched(label, 1) for label in SHAPES})
    theirs = exact_tables.read(exact_tables.written(table, info), Limits())
    assert (theirs.packed, theirs.info.image) == (table.packed, [28, 28])


def test_photos_are_kept_whole():
    def photo(angle):
        Image.linear_gradient("L").rotate(angle).save(file := io.BytesIO(), "JPEG")
        return file.getvalue()

    table, info = read({"down/1.jpg": photo(0), "up/1.jpg": photo(180)})
    assert "Read as photos" in info.notes[0]
    np.testing.assert_allclose(pixels_of(table)[0][::28], np.linspace(251, 4, 28), atol=3)


@pytest.mark.parametrize(
    ("files", "limits", "said"),
    [
        ({"a.png": b"", "table.csv": b"x"}, {}, "a folder for each"),
        ({f"{n}/a.png": b"" for n in range(4)}, {"max_pictures": 3}, "4 files is over"),
        ({"a/bomb.png": bytes(2_000_000)}, {"max_unpacked_mb": 1}, "Unpacked"),
    ],
)
def test_an_archive_that_is_none_of_pictures_or_too_large_is_refused(files, limits, said):
    with pytest.raises(Invalid, match=said):
        read(files, **limits)


def test_pictures_that_are_small_only_as_files_are_refused_before_any_is_decoded():
    Image.new("1", (5000, 5000)).save(file := io.BytesIO(), "PNG")
    with pytest.raises(Invalid, match="1,025 megapixels is over the limit"):
        read({f"{n % 2}/{n}.png": file.getvalue() for n in range(41)})


def test_a_workbook_is_no_archive_of_pictures():
    assert not is_archive(zipped({"[Content_Types].xml": b"", "xl/media/a.png": b""}))


def test_a_folder_of_pictures_trains_a_network_that_reads_the_pad(client, tmp_path):
    for place, label in enumerate(SHAPES):
        (tmp_path / str(place)).mkdir()
        for writer in range(10):
            (tmp_path / f"{place}/{writer}.png").write_bytes(sketched(label, writer))
    run = client.train(tmp_path, **SMALL)
    assert (run.data.rows["test"], run.spec.augment.enabled) == (6, True)
    assert list(run.read(shape(label, 99) for label in SHAPES).predicted) == ["0", "1", "2"]
