"""Writing, checking and passing on a lesson."""

import io
import json
import re
import tomllib
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from fnnlab.errors import Conflict, Invalid, NotFound
from fnnlab_service.classroom.library import shipped
from fnnlab_service.store.store import Store
from fnnlab_service.tables import exact_tables
from fnnlab_shared import lesson_text
from fnnlab_shared.datasets.table import Column, Table
from fnnlab_shared.specs.datasets import DatasetInfo
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.store.connection import Connection, key
from tests.answers import share, typed
from tests.harness import run_cli
from tests.pupils import Pupil

BIRDS = "Länge;Breite;Art\n" + "".join(
    f"{n % 7},{n % 10};{n % 5 + 3 * (n % 2)},5;{['Alk', 'Möwe'][n % 2]}\n" for n in range(60)
)
FILE = """# Für die 10b
id = "birds"
title = "Vögel"
variables.n = { between = [2, 9] }
[experiments.own]
spec = { dataset = "Vögel.csv", training.epochs = 2, heatmaps.frames = 2 }
free = ["training.epochs"]
[[steps]]
title = "Trainieren"
text = '''
[[steps]] ![Ein <Alk>](bilder/alk.png)
'''
view = "lab"
experiment = "own"
[[steps.questions]]
id = "gap"
kind = "number"
prompt = "Wie viele Prozentpunkte liegen zwischen Training und Test, mal {{n}}?"
value.formula = "100*n*(a - b)"
value.using.a = { experiment = "own", read = "train.accuracy" }
value.using.b = { experiment = "own", read = "test.accuracy" }
[[steps.questions]]
id = "good"
kind = "goal"
prompt = "Trainiere länger."
goal.experiment = "own"
goal.reach.epoch.at_least = 5
goal.example = { "training.epochs" = 5 }
"""


@pytest.fixture
def teacher(stack):
    return stack.client(stack.client().keys.create("teacher").token)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "bilder").mkdir()
    Image.new("RGB", (30, 20), "teal").save(tmp_path / "bilder/alk.png")
    (tmp_path / "Vögel.csv").write_text(BIRDS, "cp1252")
    (tmp_path / "birds.toml").write_text(FILE, "utf-8-sig", newline="\r\n")
    return tmp_path / "birds.toml"


def uploads(client):
    return [each for each in client.datasets if each.owner]


def given_to_one(stack, teacher, lesson):
    room = teacher.classes.create("10b", 1)
    made = teacher.assignments.create(room.id, lesson, seed=0, attempts=None).id
    return Pupil(stack.client(room.seats[0].token), made)


def test_a_file_is_passed_on_with_its_table_and_picture_and_gives_the_same_run(
    stack, teacher, file, tmp_path
):
    assert teacher.lessons.rehearse(file).problems == []
    assert (uploads(teacher), list(teacher.lessons.drafts)) == ([], [])
    teacher.lessons.upload(file)
    assert teacher.lessons.source("birds").startswith("# Für die 10b")
    (tmp_path / "birds.fnnlab").write_bytes(teacher.lessons.export("birds"))
    colleague = stack.client(stack.client().keys.create("colleague").token)
    for _twice in range(2):
        colleague.lessons.upload(tmp_path / "birds.fnnlab")
    assert [each.title for each in uploads(colleague)] == ["Vögel.csv"]

    here, there = (given_to_one(stack, each, "birds") for each in (teacher, colleague))
    assert here.summary("gap") == there.summary("gap")
    address = re.search(r'<img src="(.*?)" alt="Ein &lt;Alk&gt;">', there.step("gap").text.html)[1]
    picture = stack.http(None).get(f"/../../{address}").content
    assert Image.open(io.BytesIO(picture)).getpixel((3, 3)) == (0, 128, 128)
    assert "data:image/webp" in colleague.assignments.papers(there.id, "worksheet")


def test_a_formula_takes_the_numbers_as_the_page_shows_them(stack, teacher, file):
    pupil = given_to_one(stack, teacher, teacher.lessons.upload(file).id)
    parts, [n] = pupil.summary("gap").parts, pupil.numbers_in(pupil.questions["gap"].prompt.text)
    a, b = (float(share(parts[name].accuracy).rstrip(" %")) for name in ("train", "test"))
    assert not pupil.answer("gap", typed(n * (a - b + 0.5))).correct
    assert pupil.answer("gap", typed(n * (a - b))).correct


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("Vögel.csv", "../Vögel.csv", 6, "no dataset"),
        ("alk.png", "elk.png", 10, "is not there"),
        ("{{n}}", "{{m}}", 18, "no variable"),
        ("100*n", "100*k", 19, "no variable"),
        ('"test.accuracy"', '"test.acuracy"', 21, "no value"),
        ('"test.accuracy"', '"validation.accuracy"', 19, "never gives this value"),
        ("100*n", "1/(n - 9)", 19, "of the 5 variants"),
        ("at_least = 5", "at_least = 6", 28, "misses the goal"),
        ("at_least = 5", "at_least = 2", 26, "before a pupil changes anything"),
        ('prompt = "Trainiere länger."', "", 22, "missing"),
        ('view = "lab"', "", 15, "No step lets pupils run"),
        ("epochs = 2", "epochs = -2", 6, "at least"),
    ],
)
def test_a_problem_is_found_at_its_line(teacher, file, old, new, line, words):
    file.write_text(FILE.replace(old, new))
    first = teacher.lessons.rehearse(file).problems[0]
    assert (first.line, words in first.detail) == (line, True), first


def test_a_lesson_cannot_send_off_a_file_outside_its_folder(teacher, file):
    inner = file.parent / "bilder/birds.toml"
    for name in ("../Vögel.csv", file.parent / "Vögel.csv"):
        inner.write_text(FILE.replace("Vögel.csv", str(name)).replace("bilder/", ""))
        with pytest.raises(Invalid, match="no dataset"):
            teacher.lessons.upload(inner)
    assert uploads(teacher) == []


def test_the_terminal_checks_uploads_and_exports(stack, teacher, file):
    def cli(*words):
        return run_cli(words, stack.env | {"FNNLAB_TOKEN": teacher.token}, cwd=file.parent)

    file.write_text(FILE.replace("at_least = 5", "at_least = 2"))
    checked = cli("lesson", "check", "birds.toml")
    assert checked.returncode
    assert "birds.toml:26: steps.0.questions.1.goal" in checked.stdout
    assert "Uploaded birds" in cli("lesson", "upload", "birds.toml").stdout
    cli("lesson", "export", "birds", "birds.fnnlab")
    assert len(ZipFile(file.with_suffix(".fnnlab")).namelist()) == 3


@pytest.mark.parametrize("name", shipped())
def test_a_built_in_lesson_goes_through_a_draft_unchanged(teacher, name):
    draft = teacher.lessons.drafts.create(copy_of=name)
    saved = teacher.lessons.drafts.publish(draft.id)
    copy, original = (tomllib.loads(teacher.lessons.source(each)) for each in (saved.id, name))
    assert (copy.pop("id"), original.pop("id")) == (f"{name}-2", name)
    assert copy.pop("title")["de"] == original.pop("title")["de"] + " (Kopie)"
    assert copy == original


def test_a_draft_is_saved_unfinished_and_never_over_a_newer_one(teacher):
    drafts = teacher.lessons.drafts
    draft = drafts.create({"title": "Größen", "steps": [{"title": ""}]})
    assert [each.field for each in drafts.check(draft.id).problems] == ["steps.0.title"]
    with pytest.raises(Invalid, match="missing"):
        drafts.publish(draft.id)
    draft.lesson["steps"][0]["title"] = "Eins"
    assert drafts.save(draft).version == drafts.save(draft).version == 2
    draft.lesson["title"] = "stale"
    with pytest.raises(Conflict, match="another window"):
        drafts.save(draft)
    assert drafts.publish(draft.id).id == "groessen"
    with pytest.raises(NotFound):
        drafts.get(draft.id)

    change = drafts.create(edits="groessen")
    assert drafts.create(edits="groessen").id == change.id
    teacher.lessons.upload(teacher.lessons.source("groessen").replace("Eins", "Zwei"))
    assert drafts.publish(change.id).id == "groessen-2"
    assert "Zwei" in teacher.lessons.source("groessen")


def test_an_edit_is_listed_only_once_it_changes_and_else_goes_after_a_day(stack, teacher):
    drafts = teacher.lessons.drafts
    lesson = drafts.publish(drafts.create({"title": "Kept", "steps": [{"title": "One"}]}).id)
    looked_at = drafts.create(edits=lesson.id)
    assert drafts.save(looked_at).id not in [each.id for each in drafts]
    record = key("draft", looked_at.id)
    stored = json.loads(stack.redis.hget(record, "content")) | {"changed": "2020-01-01T00:00:00Z"}
    stack.redis.hset(record, "content", json.dumps(stored))
    list(drafts)
    with pytest.raises(NotFound):
        drafts.get(looked_at.id)

    change = drafts.create(edits=lesson.id)
    drafts.create(edits=lesson.id)  # in a second window
    change.lesson["title"] = "Changed"
    assert drafts.save(change).id in [each.id for each in drafts]


def test_each_number_that_can_be_pointed_at_is_what_the_seat_will_be_asked(stack, teacher):
    drafts = teacher.lessons.drafts
    spec = {"dataset": "iris", "seed": "{{seed}}", "training": {"epochs": 3}}
    own = {"spec": spec, "vary": {"training.batch_size": [None, 16]}}
    step = {"title": "One", "view": "lab", "experiment": "own"}
    lesson = {"title": "Iris", "variables": {"seed": {"between": [1, 999]}}}
    draft = drafts.create(lesson | {"experiments": {"own": own}, "steps": [step]})
    tables = drafts.numbers(draft.id, 0, row=7)
    numbers = [n for table in tables for row in table.rows for n in row.numbers if n][::5]
    draft.lesson["steps"][0]["questions"] = [
        {"id": f"q{at}", "kind": "number", "prompt": "?", "value": n.reading, "percent": n.percent}
        for at, n in enumerate(numbers)
    ]
    drafts.save(draft)
    seeds = [drafts.preview(draft.id, seat).steps[0].experiment.spec["seed"] for seat in (1, 2)]
    pupil = given_to_one(stack, teacher, drafts.publish(draft.id).id)
    assert pupil.sheet.steps[0].experiment.spec["seed"] == seeds[0] != seeds[1]
    assert pupil.runs("q0")[0].spec.training.batch_size is None
    assert len(numbers) > 12
    assert all(pupil.answer(f"q{at}", each.text).correct for at, each in enumerate(numbers))


def test_a_picture_goes_a_day_after_the_last_copy_of_its_lesson(stack, teacher, file):
    Image.new("RGB", (9, 9), "plum").save(file.parent / "bilder/alk.png")
    pupil = given_to_one(stack, teacher, teacher.lessons.upload(file).id)
    name = re.search(r"\w+\.webp", pupil.step("gap").text.text)[0]
    pictures = Store(Connection(stack.redis_url), Limits()).pictures

    def is_there_a_day_later():
        stack.redis.zadd(key("pictures"), {name: 0})
        pictures.sweep()
        return pictures.has(name)

    teacher.lessons.delete("birds")
    assert is_there_a_day_later()
    teacher.assignments.delete(pupil.id)
    assert not is_there_a_day_later()


@pytest.mark.parametrize(
    "column",
    [
        Column("b", np.array([0.0, 2.0]), ("x", "y")),
        Column("b", np.array([0.0, np.inf])),
        Column("b", np.array([0.0])),
        Column("b", np.array([0, 1])),
        Column("a", np.array([0.0, 1.0])),
    ],
)
def test_a_damaged_table_in_a_file_is_refused(column):
    info = DatasetInfo(id="", title="t", rows=2, columns=[], preview=[], suggested={})
    sound = Column("a", np.array([1.0, np.nan]))
    assert exact_tables.read(exact_tables.written(Table((sound,)), info), Limits()).info.rows == 2
    with pytest.raises(Invalid, match="damaged"):
        exact_tables.read(exact_tables.written(Table((sound, column)), info), Limits())


LEAVES = st.none() | st.booleans() | st.integers(-9, 9) | st.floats(-9, 9) | st.text(max_size=9)
DATA = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=9,
)


@given(st.dictionaries(st.text(max_size=4), DATA, max_size=3))
def test_the_editor_and_the_file_are_the_same_data(data):
    assert lesson_text.loads(lesson_text.dumps(data)) == data
