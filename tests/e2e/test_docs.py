import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.answers import share
from tests.pupils import Pupil, rehearsed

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


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
def test_the_apis_first_task_runs_as_one_script(stack):
    blocks = re.findall(r"```bash\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.S)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    env = stack.env | {"PATH": path, "FNNLAB_URL": stack.url, "FNNLAB_TOKEN": stack.client().token}
    said = subprocess.check_output(["bash", "-ec", "".join(blocks)], env=env, text=True)
    for part in ("#visit=", '"user-1","points":null,"most_points":9', "finished", "/embed/"):
        assert part in said


def test_every_link_of_the_manual_leads_to_a_file_and_a_heading():
    dead = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        prose = re.sub(r"(`+).*?\1", "", page.read_text(), flags=re.S)
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / (file or page.name)
            text = target.read_text().lower() if anchor and target.exists() else ""
            headings = re.findall(r"^#+ (.*)", text, re.M)
            anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
            if not target.exists() or anchor not in ("", *anchors):
                dead.append((page.name, file, anchor))
    assert dead == []


# These start or stop a server, or never end. Other tests have them.
NOT_RUN = ("./run", "docker", "fnnlab serve", "fnnlab restore", "fnnlab class watch")
FILES = {
    "messwerte.csv": "Länge;Breite;Art\n" + "1,5;2;Alk\n3;4,5;Möwe\n" * 10,
    "run.toml": 'dataset = "moons"',
    "names.csv": "Seat,Email address\n12,pupil@example.org\n",
}


def shell_examples(page):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.S)
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    return [line for line in map(str.strip, lines) if line and not line.startswith(NOT_RUN)]


def test_the_shell_examples_of_the_manual_run(own_stack, tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    pd.DataFrame({"Länge": [2.5], "Breite": [3]}).to_excel(tmp_path / "new-rows.xlsx", index=False)
    teacher, path = own_stack.client(), f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    pages = ["README.md", *(f"docs/{page.name}" for page in sorted((ROOT / "docs").glob("*.md")))]
    assert sum(len(shell_examples(page)) for page in pages) > 30
    urls = dict.fromkeys(("issuer", "auth_url", "token_url", "jwks_url"), "https://lms.invalid")
    platform = teacher.platforms.create("LMS", client_id="1", **urls).id
    for page in pages:
        for classroom in teacher.classes:
            teacher.classes.delete(classroom.id)
        if not any("class create" in line for line in shell_examples(page)):
            classroom = teacher.classes.create("10b", 12)
            teacher.assignments.create(classroom.id, "ce-vs-mse")
        teacher.train(tmp_path / "messwerte.csv")
        for line in shell_examples(page):
            token = (
                classroom.seats[0].token if re.search("assignment .* last", line) else teacher.token
            )
            env = own_stack.env | {"PATH": path, "FNNLAB_URL": teacher.url, "FNNLAB_TOKEN": token}
            line = line.replace("PLATFORM", platform)
            if "dataset delete ID" in line:
                line = (
                    line.replace("ID", teacher.datasets.upload(tmp_path / "messwerte.csv").id)
                    + " --yes"
                )
            done = subprocess.run(
                line, shell=True, env=env, cwd=tmp_path, capture_output=True, text=True
            )
            assert done.returncode == 0, (page, line, done.stderr)
