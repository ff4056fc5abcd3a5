import re
import subprocess
import sys
from pathlib import Path

from tests.pupils import Pupil, rehearsed, share

ROOT = Path(__file__).parents[2]


def test_the_lesson_of_the_manual_can_be_assigned_and_answered(stack, client):
    [source] = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/lessons.md").read_text(), re.S)
    classroom, [seat] = stack.seats(1)
    pupil = Pupil(seat, rehearsed(client, classroom.id, client.lessons.upload(source).id))
    [run] = pupil.runs("good", architecture__hidden=[16])
    assert pupil.answer("accuracy", share(run.summary.test.accuracy)).correct
    assert pupil.answer("good", None).correct


def test_the_python_examples_of_the_manual_run(stack, tmp_path):
    pages = "".join(page.read_text() for page in sorted((ROOT / "docs").glob("*.md")))
    examples = re.findall(r"```python\n(.*?)```", pages, re.S)
    command = [sys.executable, "-c", "\n".join(examples)]
    result = subprocess.run(command, env=stack.env, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "reached 100%" in result.stdout
    assert (tmp_path / "report.html").exists()
