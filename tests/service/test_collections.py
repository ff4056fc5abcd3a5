import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from fnnlab.errors import Conflict, Invalid, NotFound, StorageFull
from fnnlab_service.store.store import Store
from fnnlab_service.store.submissions import Owner
from fnnlab_shared.datasets.pictures import PIXELS
from fnnlab_shared.datasets.strokes import fitted, rasterised
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.store.connection import Connection
from tests.drawn import SHAPES, SMALL, Drawn, shape
from tests.harness import eventually
from tests.room import LESSON

LINE = [[[0, 0], [0, 1]]]


@pytest.fixture
def drawn(stack):
    return Drawn(stack)


def rows_of(client, dataset_id):
    return pd.read_csv(io.StringIO(client.datasets.csv(dataset_id)))


def pictures_of(client, dataset_id):
    return set(map(bytes, rows_of(client, dataset_id)[PIXELS].to_numpy(np.uint8)))


def drawn_by(*writers):
    return {bytes(rasterised(fitted(shape(label, n)))) for n in writers for label in SHAPES}


def test_a_dataset_is_tested_on_other_writers_and_reads_new_ones(stack):
    drawn = Drawn(stack, seats=12)
    dataset = drawn.api.dataset(drawn.id)
    run = drawn.pupils[0].train(dataset, **SMALL)
    tested = {bytes(np.uint8(row.inputs)) for row in run.rows(part="test").rows}
    assert sorted(len(tested & drawn_by(n)) for n in range(12)) == [0] * 10 + [3] * 2
    assert list(run.read(shape(label, 99) for label in SHAPES).predicted) == list(SHAPES)
    trial = run.try_on(dataset)
    assert (trial.rows, trial.accuracy) == (6, run.summary.test.accuracy)
    assert "Left out: 30 that it has trained on." in trial.notes


def test_a_pupil_cannot_tell_who_drew_what(stack):
    drawn = Drawn(stack, seats=12)
    dataset, pupil = drawn.api.dataset(drawn.id), drawn.pupils[0]
    assert {each.seat_id for each in pupil.collections.drawings(drawn.id)} == {drawn.seats[0].id}
    assert not list(pupil.collections.drawings(drawn.id, seat_id=drawn.seats[1].id))
    seen = [pupil.collections.get(drawn.id), pupil.datasets.get(dataset.id)]
    seen = "".join(each.model_dump_json() for each in seen) + pupil.datasets.csv(dataset.id)
    assert not [seat for seat in drawn.seats if seat.id in seen or seat.pseudonym in seen]
    rows = rows_of(pupil, dataset.id)
    assert rows.writers.value_counts().tolist() == [6] * 6
    assert rows.label.tolist() not in (list(SHAPES) * 12, list(SHAPES)[::-1] * 12)


def test_a_dataset_never_changes_and_the_same_drawings_give_the_same_one(drawn):
    first = drawn.api.dataset(drawn.id)
    assert drawn.api.dataset(drawn.id).id == first.id
    late = drawn.pupils[0].collections.draw(drawn.id, "ring", LINE)
    second = drawn.api.dataset(drawn.id)
    assert (drawn.teacher.datasets.get(first.id).rows, second.rows) == (15, 16)
    drawn.api.erase(drawn.id, late.id)
    assert [each.id for each in drawn.api.get(drawn.id).datasets] == [first.id]


def test_a_seat_is_prompted_for_what_it_has_drawn_least_until_the_collection_closes(drawn):
    own = drawn.pupils[0].collections
    own.erase(drawn.id, drawn.drawings[0][1].id)
    assert (own.get(drawn.id).prompt, own.get(drawn.id).counts["cross"]) == ("cross", 4)
    drawn.api.change(drawn.id, closed=True)
    assert own.get(drawn.id).prompt is None
    with pytest.raises(Conflict, match="closed"):
        own.draw(drawn.id, "ring", LINE)
    drawn.api.change(drawn.id, closed=False)
    own.draw(drawn.id, "ring", LINE)


def test_a_drawing_that_is_sent_again_is_kept_once(stack, drawn):
    http, body = stack.http(drawn.seats[0].token), {"label": "ring", "strokes": LINE}
    path, again = f"/collections/{drawn.id}/drawings", {"Idempotency-Key": "k"}
    assert len({http.post(path, json=body, headers=again).json()["id"] for _ in "12"}) == 1
    assert drawn.api.get(drawn.id).drawings == 16


def test_a_pupil_cannot_erase_what_classmates_train_on(drawn):
    drawn.api.dataset(drawn.id)
    with pytest.raises(Conflict, match="Ask your teacher"):
        drawn.pupils[0].collections.erase(drawn.id, drawn.drawings[0][0].id, with_runs=True)


ERASURES = {
    "seat": lambda d, **runs: d.teacher.seats.delete(d.seats[0].id, **runs),
    "its drawings": lambda d, **runs: d.api.erase_seat(d.id, d.seats[0].id, **runs),
    "one by one": lambda d, **runs: [d.api.erase(d.id, x.id, **runs) for x in d.drawings[0]],
}


@pytest.mark.parametrize("way", ERASURES)
def test_erasing_names_the_runs_first_then_deletes_them_and_replaces_the_dataset(drawn, way):
    old, classmate = drawn.api.dataset(drawn.id), drawn.pupils[1]
    run = classmate.train(old, **SMALL)
    classmate.collections.draw(drawn.id, "ring", LINE)  # too late for this dataset
    with pytest.raises(Conflict, match=rf"'Shapes \(15\)'.* 1 run.*{drawn.seats[1].pseudonym}"):
        ERASURES[way](drawn)
    assert (drawn.api.get(drawn.id).drawings, run.refresh().status) == (16, "finished")
    ERASURES[way](drawn, with_runs=True)
    for gone in (run.refresh, lambda: drawn.teacher.datasets.get(old.id)):
        with pytest.raises(NotFound):
            gone()
    [new] = drawn.api.get(drawn.id).datasets
    assert pictures_of(classmate, new.id) == drawn_by(1, 2, 3, 4)


def test_marks_stay_when_their_runs_are_erased_and_the_lesson_can_take_the_new_dataset(drawn):
    dataset, pupil = drawn.api.dataset(drawn.id), drawn.pupils[1]
    source = LESSON.replace('dataset = "xor"', f'dataset = "{dataset.id}"')
    drawn.teacher.lessons.upload(source.replace("epochs = 100", "epochs = 2"))
    with pytest.raises(Conflict, match="could not be erased from a file"):
        drawn.teacher.lessons.export("xor")
    given = drawn.teacher.assignments.create(drawn.room.id, "xor", seed=1).id
    run = pupil.train(pupil.assignments.get(given).steps[0].experiment.spec)
    pupil.assignments.answer(given, "accuracy", str(run.summary.test.accuracy), runs=[run.id])
    [_header, shown] = drawn.teacher.assignments.gallery(given).findings.table  # and no map
    assert shown[1:] == [f"{run.summary.test.accuracy:.1%}"] * 3
    with pytest.raises(Conflict, match="'Exclusive or' will lack"):
        drawn.teacher.seats.delete(drawn.seats[0].id)
    drawn.teacher.seats.delete(drawn.seats[0].id, with_runs=True)
    assert pupil.assignments.get(given).points == 1
    assert drawn.seats[1].pseudonym in drawn.teacher.classes.grades_csv(drawn.room.id)

    drafts, [new] = drawn.teacher.lessons.drafts, drawn.api.get(drawn.id).datasets
    draft = drafts.create(corrects=given)
    draft.lesson["experiments"]["own"]["spec"]["dataset"] = new.id
    drafts.correct(draft.id, drafts.correct(drafts.save(draft).id).token)
    sheet = pupil.assignments.get(given)
    assert (sheet.points, sheet.steps[0].experiment.spec["dataset"]) == (1, new.id)


def test_a_dataset_that_a_crash_left_unreplaced_is_made_by_upkeep(stack, drawn):
    drawn.api.dataset(drawn.id)
    Store(Connection(stack.redis_url), Limits()).classes.delete_seat(drawn.seats[0].id)
    [new] = eventually(lambda: drawn.api.get(drawn.id).datasets)
    assert pictures_of(drawn.pupils[1], new.id) == drawn_by(1, 2, 3, 4)


def test_a_seats_export_has_its_own_drawings_and_no_others(drawn):
    archive = zipfile.ZipFile(io.BytesIO(drawn.teacher.seats.export(drawn.seats[2].id)))
    kept = json.loads(archive.read(f"collections/{drawn.id}.json"))
    assert kept["drawings"] == [each.model_dump() for each in drawn.drawings[2]]


@pytest.mark.parametrize("whole_class", [True, False])
def test_nothing_stays_of_a_deleted_collection(stack, drawn, whole_class):
    dataset = drawn.api.dataset(drawn.id)
    digest = stack.redis.hget(f"fnnlab:dataset:{dataset.id}", "table").decode()
    run = drawn.teacher.train(dataset, **SMALL)
    if whole_class:
        drawn.teacher.classes.delete(drawn.room.id)
    else:
        drawn.api.delete(drawn.id, with_runs=True)
    traces = (drawn.id, dataset.id, digest, run.id, f"collections:{drawn.room.id}")
    assert not [key for each in traces for key in stack.redis.keys(f"fnnlab:*{each}*")]
    payers = [drawn.teacher.me().id, *(seat.id for seat in drawn.seats)]
    assert not any(stack.redis.hmget("fnnlab:usage", payers))
    assert not stack.redis.hexists("fnnlab:remakes", dataset.id)


def test_mnist_is_added_to_the_training_part_alone_and_keeps_its_credit(stack, drawn):
    dataset = drawn.api.dataset(drawn.id, add_to="mnist")
    usual = stack.http().post("/networks/preview", json={"dataset": dataset.id}).json()
    data = usual["data"]
    assert data["rows"] == {"train": 5012, "validation": 0, "test": 3}
    assert "LeCun" in data["credit"]
    lesson = drawn.teacher.assignments.create(drawn.room.id, "handwriting").id
    spec = drawn.pupils[0].assignments.get(lesson).steps[-1].experiment.spec
    chosen = stack.http().post("/networks/preview", json=spec | {"dataset": dataset.id}).json()
    assert chosen["points"] == usual["points"]  # so the lesson's test part is the same
    drawn.api.delete(drawn.id)


def test_one_writer_gives_no_test_score_and_one_label_no_dataset(stack):
    alone = Drawn(stack, seats=1)
    dataset = alone.api.dataset(alone.id)
    assert "nobody else to test on" in dataset.notes[0]
    with pytest.raises(Invalid, match="needs 2 groups of rows, and 'writers' has 1"):
        alone.teacher.submit(dataset, split={"test": 0.2})
    for each in alone.drawings[0][:2]:
        alone.api.erase(alone.id, each.id)
    assert alone.api.get(alone.id).datasets == []
    with pytest.raises(Conflict, match="at least two labels"):
        alone.api.dataset(alone.id)


def test_a_collection_and_a_seat_take_only_so_many_drawings(stack, drawn):
    def add(seat, **limits):
        store = Store(Connection(stack.redis_url), Limits(**limits))
        [collection] = store.collections.get([drawn.id])
        drawing = drawn.drawings[0][0].model_copy(update={"id": "new"})
        store.collections.add_drawing(collection, Owner(seat.id, drawn.room.id), drawing, b"")

    for limit, said in [({"max_drawings": 15}, Conflict), ({"max_seat_drawings": 3}, Conflict)]:
        with pytest.raises(said, match=f"at most {next(iter(limit.values()))} drawings"):
            add(drawn.seats[0], **limit)
    with pytest.raises(StorageFull):
        add(drawn.seats[0], max_seat_mb=0.003)


@pytest.mark.parametrize(
    ("labels", "said"),
    [
        (["a"], "at least 2"),
        (["a", " a "], "listed twice"),
        (["a", " "], "empty"),
        (range(91), "90"),
    ],
)
def test_labels_that_could_not_be_told_apart_or_learnt_are_refused(stack, labels, said):
    room, _ = stack.seats(0)
    with pytest.raises(Invalid, match=said):
        stack.client().collections.create(room.id, "ours", labels)
