"""Lessons, played through the API as pupils and teachers would."""

import csv
import io
import math
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fnnlab.errors import Conflict, Forbidden, Invalid
from fnnlab_service.classroom.library import SHIPPED
from fnnlab_service.tables.typed_numbers import read_number, read_vector
from tests.answers import typed
from tests.harness import environment, run_cli
from tests.pupils import Pupil, rehearsed

SMALL = """
id = "small"
title = "Small"
[variables]
epochs = { one_of = [1, 400] }
[experiments.own]
spec = { dataset = "xor", generator = { noise = 0 }, split = { test = 0 }, architecture = { hidden = [32] }, training = { epochs = "{{epochs}}" } }
free = ["training.l2"]
[[steps]]
title = "One"
text = "<script>alert(1)</script> [x](javascript:alert(1)) $x^2$"
view = "lab"
experiment = "own"
[[steps.questions]]
id = "constant"
kind = "number"
prompt = "Guess."
value = { constant = 31415 }
solution = "The secret working."
[[steps.questions]]
id = "first"
kind = "number"
prompt = "When?"
value = { experiment = "own", read = "first_perfect_epoch" }
[[steps.questions]]
id = "why"
kind = "text"
prompt = "Why?"
"""  # noqa: E501


@pytest.fixture
def teacher(stack):
    return stack.client(stack.client().keys.create("teacher").token)


def give(stack, teacher, lesson="small", seats=1, source=SMALL, rehearse=False, **terms):
    terms = {"seed": 1} | terms
    teacher.lessons.upload(source)
    room = teacher.classes.create("10b", seats)
    made = (
        rehearsed(teacher, room.id, lesson, **terms)
        if rehearse
        else teacher.assignments.create(room.id, lesson, **terms).id
    )
    return made, room, [Pupil(stack.client(seat.token), made) for seat in room.seats]


@pytest.mark.parametrize(
    "name",
    SHIPPED,
)
def test_each_lesson_with_a_pupil_who_is_right_and_one_who_is_wrong(stack, teacher, name):
    made, _, (right, wrong) = give(stack, teacher, name, 2, rehearse=True)
    for pupil, rightly in ((right, True), (wrong, False)):
        marked = {q.id: q.correct for q in pupil.play(rightly).questions if q.kind != "text"}
        assert marked == dict.fromkeys(marked, rightly)
    automatic = sum(q.most_points for q in right.sheet.questions if q.kind != "text")
    assert [seat.points for seat in teacher.assignments.board(made).seats] == [automatic, 0]
    for language in ("en", "de"):
        http = stack.http(teacher.token)
        key = http.get(
            f"/assignments/{made}/papers.html?kind=key", headers={"Accept-Language": language}
        )
        assert key.text.count('class="solution"') == 2 * len(right.questions)
        assert "{{" not in key.text


def test_typical_mistakes_get_their_hints_and_reach_the_board(stack, teacher):
    made, _, pupils = give(stack, teacher, "ce-vs-mse", 3, attempts=None)
    assert len({repr(p.sheet.steps) for p in pupils}) == 3
    for pupil in pupils:
        p = pupil.own_probabilities()
        squares = ((p - [0, 0, 1]) ** 2).sum()
        for name, answer, words in [
            ("mse", typed(squares / 3), "Do not divide"),
            ("mse", typed(squares), "½"),
            ("cce", typed(-math.log10(p[2])), "base 10"),
            ("largest", "1", "exactly 1"),
        ]:
            assert words in pupil.answer(name, answer).hint.text
    pupils[0].answer("largest", "0,5")
    board = teacher.assignments.board(made)
    [common] = next(q.wrong for q in board.questions if q.id == "mse")
    assert "(…; " in next(q.prompt.text for q in board.questions if q.id == "numerical")
    assert (common.count, "½" in common.answer) == (3, True)
    assert [(seat.step, seat.stuck) for seat in board.seats] == [(4, True), (4, False), (4, False)]


def test_the_key_waits_for_its_release(stack, teacher):
    made, room, [pupil, _] = give(stack, teacher, seats=2)
    http, path = stack.http(pupil.client.token), f"/assignments/{made}"

    def seen():
        paths = (path, f"{path}/papers.html", f"{path}/papers.html?kind=worksheet")
        return "".join(http.get(each).text for each in paths)

    reply = pupil.answer("constant", "3").model_dump_json()
    assert "31415" not in seen() + reply
    assert "secret" not in seen() + reply
    assert "<script" not in pupil.sheet.steps[0].text.html
    assert "href" not in pupil.sheet.steps[0].text.html
    assert http.get(f"{path}?seat_id={room.seats[1].id}").status_code == 404
    with pytest.raises(Forbidden):
        pupil.client.assignments.papers(made, "key")
    teacher.assignments.change(made, released=True)
    assert "31415" in seen()
    assert "secret" in seen()
    with pytest.raises(Conflict, match="closed"):
        pupil.answer("constant", "31415")


def test_attempts_and_times(stack, teacher):
    soon = datetime.now(UTC) + timedelta(hours=1)
    made, _, [pupil] = give(stack, teacher, attempts=2, opens=soon)
    assert pupil.sheet.steps == pupil.sheet.questions == []
    with pytest.raises(Conflict, match="not opened"):
        pupil.client.assignments.answer(made, "constant", "1")
    teacher.assignments.change(made, opens=None)
    pupil = Pupil(pupil.client, made)
    with pytest.raises(Invalid, match="not a number"):
        pupil.answer("constant", "three")
    assert [pupil.answer("constant", text).attempts for text in "112"] == [1, 1, 2]
    with pytest.raises(Conflict, match="no attempts"):
        pupil.answer("constant", "31415")
    teacher.assignments.change(made, due=soon - timedelta(hours=2))
    with pytest.raises(Conflict, match="closed"):
        pupil.answer("why", "late")


def test_a_rehearsal_finds_and_redraws_what_cannot_be_answered(stack, teacher):
    made, room, pupils = give(stack, teacher, seats=30)
    short = [
        seat.id
        for seat, pupil in zip(room.seats, pupils, strict=True)
        if pupil.sheet.steps[0].experiment.spec["training"]["epochs"] == 1
    ]
    state = teacher.assignments.rehearse(made)
    assert [(each.seat_id, each.question) for each in state.problems] == [
        (s, "first") for s in short
    ]
    for _ in range(40):
        if state.problems:
            state = teacher.assignments.rehearse(made, redraw=True)
    epochs = {
        Pupil(p.client, made).sheet.steps[0].experiment.spec["training"]["epochs"] for p in pupils
    }
    assert epochs == {400}


def test_a_mark_needs_the_locked_settings_and_outlives_run_and_file(stack, teacher):
    made, _, [pupil] = give(stack, teacher, source=SMALL.replace("[1, 400]", "[400]"))
    pupil.runs("first", seed=7)
    with pytest.raises(Conflict, match="experiment first"):
        pupil.answer("first", "1")
    [run] = pupil.runs("first", training__l2=1e-6)
    assert pupil.answer("first", str(run.summary.first_perfect_epoch)).correct
    run.delete()
    teacher.lessons.upload(SMALL.replace("31415", "1"))
    assert pupil.answer("constant", "31.415").correct
    assert pupil.client.assignments.get(made).points == 2


@pytest.mark.parametrize(
    ("value", "answer"),
    [
        ("{ constant = 2 }", "2,000"),
        ('{ formula = "0,1 - 0,092" }\npercent = true', "0,8"),
        ('{ softmax = { logits = [0, 0, 1], target = 2 }, read = "cce.loss" }', "0,551"),
        ("{ constant = [0.212, 0.788] }\npercent = true", "21,2; 78,8"),
    ],
)
def test_a_value_typed_as_the_page_shows_it_is_right(stack, teacher, value, answer):
    made, _, [pupil] = give(stack, teacher, source=SMALL.replace("{ constant = 31415 }", value))
    assert pupil.answer("constant", answer).correct
    assert teacher.assignments.get(made).questions[0].solution


def test_the_same_answer_is_checked_again_after_a_new_run(stack, teacher):
    source = SMALL.replace("first_perfect_epoch", "train.loss").replace("[1, 400]", "[400]")
    _, _, [pupil] = give(stack, teacher, source=source)
    loss = typed(pupil.summary("first").train.loss * 1000) + "e-3"
    [later] = pupil.runs("first", training__l2=9)
    assert not pupil.answer("first", loss).correct
    later.delete()
    assert pupil.answer("first", loss).correct


def test_an_answer_to_a_variant_that_was_redrawn_is_refused(stack, teacher):
    made, _, [pupil] = give(stack, teacher, source=SMALL.replace("[1, 400]", "[1]"))
    teacher.assignments.rehearse(made)
    teacher.assignments.rehearse(made, redraw=True)
    body = {"answer": "1", "variant": pupil.sheet.variant}
    reply = stack.http(pupil.client.token).post(f"/assignments/{made}/answers/constant", json=body)
    assert reply.status_code == 409
    assert pupil.client.assignments.get(made).questions[0].attempts == 0


def test_answers_outlive_the_table_of_their_lesson(stack, teacher):
    table = teacher.datasets.upload({"x": [1, 2, 3, 4], "y": ["a", "a", "b", "b"]}).id
    source = 'projector = "own"' + SMALL.replace('"xor", generator = { noise = 0 }', f'"{table}"')
    made, _, [pupil] = give(stack, teacher, source=source)
    with pytest.raises(Conflict, match="assignment"):
        teacher.datasets.delete(table)
    teacher.datasets.delete(table, with_runs=True)
    pupil.client.assignments.save_draft(made, "why", "my words")
    sample = teacher.assignments.get(made)  # a sample variant, which no process has at hand yet
    assert sample.steps[0].experiment is None
    assert "my words" in teacher.assignments.papers(made, "report")
    assert "Small" in teacher.assignments.class_report(made)


def test_a_table_that_only_a_trace_uses_is_shared_and_kept(stack, teacher):
    table = teacher.datasets.upload({"x": [1, 2, 3, 4], "y": ["a", "a", "b", "b"]}).id
    source = f'{SMALL}[traces.own]\nrow = 1\nnetwork.dataset = "{table}"\n'
    *_, [pupil] = give(stack, teacher, source=source)
    assert pupil.client.datasets.get(table).rows == 4
    with pytest.raises(Conflict, match="assignment"):
        teacher.datasets.delete(table)


def test_marking_and_grades_in_the_terminal(stack, teacher, tmp_path):
    made, room, (first, second, _) = give(stack, teacher, seats=3)

    def cli(who, *words):
        result = run_cli(words, stack.env | {"FNNLAB_TOKEN": who.token})
        assert result.returncode == 0, result.stderr
        return result.stdout

    assert "Right" in cli(first.client, "assignment", "answer", "last", "constant", "31415")
    first.answer("why", "<i>so</i>")
    second.answer("constant", "1")
    assert "<i>so</i>" in cli(teacher, "assignment", "show", made, "--seat", "1")
    cli(teacher, "assignment", "mark", made, "1", "why", "0,5", "--comment", "Thin")
    teacher.assignments.mark(made, room.seats[1].id, "constant", 1)
    assert "&lt;i&gt;so" in teacher.assignments.papers(made, "report")
    assert "1.5 of 3" in teacher.assignments.class_report(made)

    names = tmp_path / "names.csv"
    names.write_text(
        "Klasse 10b\n\nPlatz;E-Mail\n2;b@example.org\n1;a@example.org\n3;c@example.org\n"
    )
    rows = list(
        csv.reader(io.StringIO(cli(teacher, "assignment", "grades", made, "--names", names)))
    )
    assert rows[0] == ["Platz", "E-Mail", "Small", "Feedback", "Maximum points"]
    assert [(mail[0], points and float(points), said) for _, mail, points, said, _ in rows[1:]] == [
        ("b", 1, ""),
        ("a", 1.5, "One: Thin"),
        ("c", "", ""),
    ]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('id = "small"', "id = small", "TOML"),
        ('"{{epochs}}"', '"{{epoch}}"', "no variable"),
        ('"first_perfect_epoch"', '"__class__"', "no value"),
        ('experiment = "own"\n', 'experiment = "other"\n', "no experiment"),
        ('"training.l2"', '"training.l3"', "no setting"),
        ('id = "why"', 'id = "first"', "twice"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(client, old, new, words):
    with pytest.raises(Invalid, match=words):
        client.lessons.check(SMALL.replace(old, new))


@given(
    st.floats(-1e6, 1e6),
    st.sampled_from(["{:.6f}", "{:.13e}", " p = {:+.6f} "]),
    st.sampled_from(".,"),
)
def test_a_number_is_read_with_either_decimal_mark(value, form, mark):
    assert read_number(form.format(value).replace(".", mark)) == pytest.approx(value, abs=1e-6)


def test_other_spellings_of_numbers():
    assert set(map(read_number, ("1/4", "25 %", "2,5·10^-1", "2,5×10⁻¹", ",25"))) == {0.25}
    with pytest.raises(Invalid):
        read_number("64*10+10")
    for text in ("0,5; 1,5", "(0.5, 1.5)", "0,5 1,5", "1/2, 3/2"):
        assert read_vector(text, 2) == [0.5, 1.5]


@pytest.mark.parametrize("mistake", ['{ hint = "x" }', '{ times = 2, equals = 1, hint = "x" }'])
def test_a_mistake_needs_exactly_one_way_to_match(client, mistake):
    with pytest.raises(Invalid, match="either a factor"):
        client.lessons.check(SMALL.replace("solution =", f"mistakes = [{mistake}]\nsolution ="))


def test_a_value_that_is_left_out_is_never_drawn(stack, teacher):
    source = SMALL.replace("one_of = [1, 400]", "between = [1, 4], without = [1, 2, 4]")
    *_, pupils = give(stack, teacher, seats=12, source=source)
    assert {p.sheet.steps[0].experiment.spec["training"]["epochs"] for p in pupils} == {3}
    with pytest.raises(Invalid, match="leaves no value"):
        teacher.lessons.upload(source.replace("[1, 2, 4]", "[1, 2, 3, 4]"))


def test_a_minus_before_a_negative_variable_gives_a_plus(stack, teacher):
    source = SMALL.replace("[variables]", "[variables]\na = { one_of = [-3] }").replace(
        "Guess.", "-{{a}}, 5-{{a}}"
    )
    _, _, [pupil] = give(stack, teacher, source=source)
    assert pupil.questions["constant"].prompt.text == "3, 5+3"


def test_a_pupil_joins_and_runs_a_lessons_steps_in_the_terminal(stack, teacher, tmp_path):
    room = teacher.classes.create("10b", 1)
    made = teacher.assignments.create(room.id, "overfitting", seed=1).id
    env = environment(tmp_path)
    code = run_cli(["login", stack.url, "--code", room.join_code], env).stdout.split()[-1]
    steps = stack.client(code).assignments.get(made).steps
    topic = next(at for at, step in enumerate(steps, 1) if "topic" in step.start)
    assert f"assignment run {made} {topic}" in run_cli(["assignment", "show", "last"], env).stdout
    assert "Best:" in run_cli(["assignment", "run", "last", topic], env).stdout
    goal = next(q for q in stack.client(code).assignments.get(made).questions if q.kind == "goal")
    run_cli(["assignment", "run", "last", goal.step + 1, "--degree", 9], env).check_returncode()
    answer = ["assignment", "answer", "last", goal.id]
    assert "Right" in run_cli(answer, env).stdout
    assert "already" in run_cli(answer, env).stderr


def test_a_lesson_that_compares_losses_keeps_its_own_optimiser(stack, teacher):
    source = SMALL.replace('free = ["training.l2"]', 'vary = { loss = ["cce", "mse"] }')
    made, room, _pupils = give(stack, teacher, source=source)
    pupil = stack.client(room.seats[0].token)
    experiment = pupil.assignments.get(made).steps[0].experiment
    study = pupil.compare(experiment.spec, vary=experiment.vary)
    assert {run.spec.training.optimizer for run in study} == {"adam"}
