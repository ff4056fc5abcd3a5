from playwright.sync_api import expect

from tests.harness import QUICK


def test_a_teacher_sees_what_a_class_stores_and_is_asked_before_its_runs_go(visit, stack):
    key = stack.client().keys.create("teacher")
    classroom = stack.client(key.token).classes.create("10b", 1)
    pupil = stack.client(classroom.seats[0].token)
    pupil.compare(QUICK)
    teacher, questions = visit().open(f"#token={key.token}"), []
    teacher.go_to("My classes")
    expect(teacher.page.get_by_text("Runs: 2")).to_be_visible()
    teacher.go_to("10b")
    teacher.page.once("dialog", lambda box: (questions.append(box.message), box.dismiss()))
    teacher.button("Delete all runs").click()
    assert "2 run(s) of 10b" in questions[0]
    assert len(list(pupil.runs())) == 2
    teacher.page.once("dialog", lambda box: box.accept())
    teacher.button("Delete all runs").click()
    expect(teacher.page.get_by_text("Runs: 2")).to_be_hidden()
    assert list(pupil.runs()) == []
