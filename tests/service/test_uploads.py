import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fnnlab.errors import Conflict, Forbidden, Invalid, NotFound
from tests.harness import run_cli

ROWS = 60
random = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "Nr": range(1, ROWS + 1),
        "Name": [f"Tier {n}" for n in range(ROWS)],
        "Länge": (np.arange(ROWS) % 2 * 3 + random.random(ROWS)).round(2),
        "Ort": random.choice(["Nord", "Süd"], ROWS),
        "Eins": 1,
        "Art": ["=1+1", "<b>$x^$</b>"] * (ROWS // 2),
    }
)


def test_a_file_from_german_excel_just_trains(stack, tmp_path):
    file = tmp_path / "messwerte.csv"
    FRAME.to_csv(file, sep=";", decimal=",", index=False, encoding="cp1252")
    result = stack.cli("train", file, "--target", "art", "--json", "-o", tmp_path / "r.html")
    run = json.loads(result.stdout)
    assert run["spec"]["features"] == ["Länge", "Ort"]
    assert run["summary"]["test"]["accuracy"] == 1
    assert "<b>$x" not in (tmp_path / "r.html").read_text()
    assert stack.cli("predict", run["id"], "0,4", "nord").stdout.startswith("=1+1")
    assert len(stack.cli("predict", run["id"], file).stdout.splitlines()) == ROWS + 1
    assert "Nearest mean" in stack.cli("predictions", run["id"]).stdout
    stack.cli("export", run["id"], "model.json", "-o", tmp_path / "m.json")
    assert json.loads((tmp_path / "m.json").read_text())["inputs"] == [
        "Länge",
        "Ort = Nord",
        "Ort = Süd",
    ]


def test_a_file_that_is_trained_on_again_is_stored_once(stack, tmp_path):
    _, [seat, other] = stack.seats(2)

    def train(who, *more):
        words = ["train", file, "--epochs", "1", "--json", *more]
        done = run_cli(words, stack.env | {"FNNLAB_TOKEN": who.token})
        return done.returncode or json.loads(done.stdout)["spec"]["dataset"]

    FRAME.to_csv(file := tmp_path / "again.csv", index=False)
    first = train(seat)
    assert train(seat, "--loss", "x") != first == train(seat) != train(other)
    FRAME[1:].to_csv(file, index=False)
    assert [train(seat), first] == [each.id for each in seat.datasets if each.owner]


def test_frames_arrays_and_large_files_arrive_exactly(client, tmp_path):
    x, y = random.normal(size=(3000, 3)), random.integers(3, size=3000)
    x[5, 1] = np.nan
    dataset = client.datasets.upload(x, y)
    back = np.genfromtxt(io.StringIO(client.datasets.csv(dataset.id)), delimiter=",", skip_header=1)
    np.testing.assert_array_equal(back, np.column_stack([x, y]))
    run = client.train(dataset, training={"epochs": 1})
    assert (run.data.dropped_rows, run.data.classes) == (1, ["0", "1", "2"])
    assert client.datasets.upload(FRAME).columns[5].counts == FRAME["Art"].value_counts().to_dict()


def test_a_preview_or_a_refused_file_stores_nothing(stack, tmp_path):
    _, [seat] = stack.seats(1)
    book, far = openpyxl.Workbook(), tmp_path / "far.xlsx"
    book.active["A1"], book.active["XFD1048576"] = 1, 2  # 17 billion cells, if laid out in full
    book.save(far)
    (big := tmp_path / "big.csv").write_bytes(b"1,2\n" * 5_000_001)
    assert seat.datasets.preview(FRAME).preview[0][:2] == [1, "Tier 0"]
    for file, cause in ((far, "stray cell"), (big, "20 MB")):
        with pytest.raises(Invalid, match=cause):
            seat.datasets.upload(file)
    assert [each for each in seat.datasets if each.owner] == []


def test_an_upload_is_private_until_it_is_shared_with_a_class(stack, client):
    teacher = stack.client(client.keys.create("a teacher").token)
    classroom, (_, [outsider]) = teacher.classes.create("9c", 1), stack.seats(1)
    pupil, dataset = stack.client(classroom.seats[0].token), teacher.datasets.upload(FRAME)
    with pytest.raises(Invalid, match="no dataset"):
        pupil.submit(dataset)
    with pytest.raises(NotFound):
        teacher.datasets.share(dataset.id, [outsider.me().class_id])
    teacher.datasets.share(dataset.id, [classroom.id])
    run = pupil.train(dataset)
    assert [each.id for each in pupil.datasets if each.owner] == [dataset.id]
    with pytest.raises(Forbidden):
        pupil.datasets.delete(dataset.id)
    with pytest.raises(NotFound):
        outsider.datasets.get(dataset.id)

    with pytest.raises(Conflict, match="1 run"):
        teacher.datasets.delete(dataset.id)
    assert run.refresh().status == "finished"
    teacher.datasets.delete(dataset.id, with_runs=True)
    assert list(pupil.runs()) == []


def test_equal_uploads_share_a_computation_and_show_only_their_own_name(own_stack, tmp_path):
    _, pupils = own_stack.seats(2)
    for pupil, name in zip(pupils, ("mine.csv", "yours.csv"), strict=True):
        FRAME.to_csv(tmp_path / name, index=False)
        dataset = pupil.datasets.upload(tmp_path / name)
        run = pupil.train(dataset)
        assert (run.spec.dataset, run.data.title) == (dataset.id, name)
    assert own_stack.client().status().totals["computations"] == 1
    pupils[0].datasets.delete(next(pupils[0].runs()).spec.dataset, with_runs=True)
    assert len(run.predictions().row) == ROWS


def test_common_spellings_are_asked_about_when_the_column_is_used(client):
    dataset = client.datasets.upload(
        {"x": range(12), "Typ": ["AA", "Aa", "aa", "Bb"] * 3, "y": [0.5, 1.5, 9] * 4}
    )
    with pytest.raises(Invalid, match="AA, Aa, aa") as question:
        client.submit(dataset, target="Typ")
    assert (question.value.field, question.value.choices) == ("letter_case", ["distinct", "ignore"])
    assert client.submit(dataset, target="Typ", letter_case="distinct").data.classes == [
        "AA",
        "Aa",
        "Bb",
        "aa",
    ]
    assert client.train(dataset, target="Typ", letter_case="ignore").data.classes == ["AA", "Bb"]
    assert client.submit(dataset, features=["x"]).spec.task == "regression"


def test_a_constant_feature_and_a_class_of_one_row_are_handled(client):
    dataset = client.datasets.upload(FRAME.assign(Art=["selten", *FRAME["Art"][1:]]))
    run = client.train(dataset, features=["Eins", "Länge"])
    assert run.status == "finished"
    assert run.rows(row=1).rows[0].part == "train"
    with pytest.raises(Invalid, match="same value"):
        client.submit(dataset, target="Eins")


def test_exports_open_in_german_excel_and_no_label_is_a_formula(client):
    run = client.train(client.datasets.upload(FRAME))
    content = run.export("predictions.csv", dialect="german")
    assert content.startswith("\ufeffZeile;Teil;Länge".encode())
    sheet = pd.read_csv(io.BytesIO(content), sep=";", decimal=",")
    assert set(sheet["Zielgröße"]) == {"'=1+1", "<b>$x^$</b>"}
    assert sheet["Länge"].tolist() == FRAME["Länge"].tolist()
    assert sheet["Verlust"].tolist() == pytest.approx(run.predictions().loss)
    metrics = pd.read_csv(
        io.BytesIO(run.export("metrics.csv", dialect="german")), sep=";", decimal=","
    )
    assert metrics["Test CCE"].tolist() == pytest.approx(run.metrics().test.cce)


def test_a_file_of_new_rows_gets_its_answers_beside_it(client):
    run = client.train(client.datasets.upload(FRAME))
    new = pd.DataFrame({"ORT": ["Süd", "Nord", "Nord"], "länge": [3.5, None, 0.2]})
    sheet = pd.read_csv(io.BytesIO(run.predict_file(new)))
    assert sheet["predicted"].fillna("").tolist() == ["<b>$x^$</b>", "", "'=1+1"]
    assert run.predict(new.dropna()).predicted.tolist() == ["<b>$x^$</b>", "=1+1"]
    with pytest.raises(Invalid, match="Nord, Süd"):
        run.predict([[1, "West"]])
