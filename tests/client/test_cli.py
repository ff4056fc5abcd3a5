import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest
import requests
import typer

from fnnlab.cli.main import app
from fnnlab_shared.orphan_proof import OrphanProofProcess
from tests.harness import FNNLAB, QUICK, environment, free_port, run_cli


def as_json(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def in_terminal(stack, *words):
    ours, theirs = pty.openpty()
    env = stack.env | {"TERM": "xterm-256color", "COLUMNS": "100", "NO_COLOR": ""}
    process = subprocess.Popen([*FNNLAB, *words], env=env, stdout=theirs, stderr=theirs)
    os.close(theirs)
    screen = b""
    with suppress(OSError):
        while chunk := os.read(ours, 65536):
            screen += chunk
    assert process.wait() == 0
    return screen.decode()


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "fnnlab", "--help"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "compare" in result.stdout
    assert not re.search(r"\| +(numpy|requests|pydantic|rich|matplotlib)$", result.stderr, re.M)


def test_every_command_with_a_result_offers_json():
    def leaves(command):
        children = getattr(command, "commands", {}).values()
        return [leaf for child in children for leaf in leaves(child)] or [command]

    commands = leaves(typer.main.get_command(app))
    without = {c.name for c in commands if not any("--json" in p.opts for p in c.params)}
    assert without == {"api", "worker"}


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.toml", 'dataset = "moons"\nseed = 5\n[training]\nepochs = 7\nl2 = 0.1\n', "utf-8-sig"),
        (
            "a.JSON",
            '{"dataset": "moons", "seed": 5, "training": {"epochs": 7, "l2": 0.1}}',
            "utf-16",
        ),
    ],
)
def test_flags_go_before_a_spec_file(stack, tmp_path, name, text, encoding):
    (tmp_path / name).write_text(text, encoding)
    flags = ["--epochs", "9", "--hidden", "4,3", "--rate", "0,02", "--loss", "MSE"]
    spec = as_json(stack.cli("train", "--spec", tmp_path / name, *flags, "--json"))["spec"]
    assert (spec["seed"], spec["loss"], spec["architecture"]["hidden"]) == (5, "mse", [4, 3])
    assert [spec["training"][key] for key in ("epochs", "l2", "learning_rate")] == [9, 0.1, 0.02]


def test_a_terminal_gets_bars_curves_and_colour_and_a_pipe_gets_none(stack):
    screen = in_terminal(stack, "compare")
    assert all(sign in screen for sign in ("━", "▀", "⠒", "\x1b[38;"))
    piped = stack.cli("compare")
    assert "\x1b" not in piped.stdout + piped.stderr
    assert "never got past" in piped.stdout


def test_a_run_can_be_started_listed_watched_cancelled_and_deleted(stack):
    run = stack.cli("train", "--epochs", "100000", "--hidden", "99,99", "--no-wait").stdout.strip()
    assert as_json(stack.cli("runs", "--limit", "1", "--json"))[0]["id"] == run
    assert stack.cli("watch", run, "--timeout", "0.3").returncode == 7
    assert as_json(stack.cli("cancel", "last", "--json"))["status"] == "cancelled"
    assert stack.cli("watch", run).returncode == 6
    assert "cancelled" in stack.cli("show", run).stdout
    assert stack.cli("delete", run).returncode == 2
    assert stack.cli("delete", run, "--yes").returncode == 0
    assert stack.cli("show", run).returncode == 4


def test_a_table_is_previewed_uploaded_shared_used_and_deleted(stack, tmp_path):
    (file := tmp_path / "t.csv").write_text("a;b;y\n" + "1,5;2;u\n3;4,5;v\n" * 5)
    room = stack.seats(1)[0].id
    assert as_json(stack.cli("dataset", "preview", file, "--json"))["rows"] == 10
    table = as_json(stack.cli("dataset", "upload", file, "--share", room, "--json"))
    assert table["classes"] == [room]
    assert as_json(stack.cli("dataset", "share", table["id"], "--json"))["classes"] == []
    assert stack.cli("dataset", "csv", table["id"]).stdout.splitlines()[1] == "1.5,2,u"
    run = stack.client().train(table["id"], task="autoencoder", training={"epochs": 2})
    rebuilt = stack.cli("predict", run.id, "1,5", "2").stdout.split()
    assert list(map(float, rebuilt)) == pytest.approx(run.predict([[1.5, 2]]).outputs[0], 1e-5)
    assert "--with-runs" in stack.cli("dataset", "delete", table["id"], "--yes").stderr
    assert stack.cli("dataset", "delete", table["id"], "--yes", "--with-runs").returncode == 0


def test_the_terminal_has_the_librarys_links_lists_and_workings(stack, client):
    study, step = client.compare(QUICK), client.trace("xor", row=3, architecture={"hidden": [2]})
    assert study.id in stack.cli("studies").stdout
    assert f"{step.layers[0].z[1]:.6g}" in stack.cli("trace", "xor", "--row", "3").stdout
    assert f"{client.evaluate('xor').loss:.6g}" in stack.cli("evaluate", "xor").stdout
    url = stack.cli("embed-link", study.runs[0].id).stdout.strip()
    assert requests.get(url, timeout=10).content.startswith(b"\x89PNG")
    ticket = stack.cli("sign-in-link").stdout.strip().partition("=")[2]
    assert stack.http(ticket).post("/session").status_code == 201


def test_compare_varies_any_setting(stack):
    study = as_json(
        stack.cli("compare", "xor", "--vary", "hidden=2,4x4", "--vary", "rate=.1", "--json")
    )
    assert study["vary"] == {"architecture.hidden": [[2], [4, 4]], "training.learning_rate": [0.1]}


def test_softmax_shows_each_step_and_takes_negative_logits(stack):
    printed = stack.cli("softmax", "0", "0", "1", "--target", "2").stdout
    assert all(
        value in printed for value in ("2.71828", "4.71828", "0.576117", "0.551445", "-0.423883")
    )
    wrong = as_json(stack.cli("softmax", "5", "-5", "-5,0", "--target", "1", "--json"))
    assert wrong["cce"]["loss"] == pytest.approx(10, abs=1e-3)


@pytest.mark.parametrize(
    ("words", "code", "advice"),
    [
        (["train", "spirale"], 2, "spiral"),
        (["train", "--hidden", "many"], 2, "architecture.hidden"),
        (["train", "--spec", "missing.toml"], 2, "missing.toml"),
        (["train", "--out", "figure.bmp"], 2, ".png"),
        (["compare", "--vary", "speed=1,2"], 2, "training.learning_rate"),
        (["train", "--rate", "100"], 6, "Lower the learning rate"),
        (["login", "--token", "wrong"], 3, "not valid"),
    ],
)
def test_a_mistake_gets_advice_and_an_exit_code(stack, words, code, advice):
    result = stack.cli(*words)
    assert (result.returncode, advice in result.stdout + result.stderr) == (code, True)


def test_a_service_that_is_down_is_named(tmp_path):
    url = f"http://127.0.0.1:{free_port()}"
    result = run_cli(["runs", "--json"], environment(tmp_path, url=url, token="any"))
    assert (result.returncode, url in result.stderr) == (5, True)
    assert json.loads(result.stdout)["status"] == 503
    assert "fnnlab serve" in run_cli(["runs"], environment(tmp_path)).stderr


def test_a_teacher_runs_a_class_from_the_terminal(stack, tmp_path):
    def person(folder):
        return lambda *words, **more: run_cli(
            words, environment(tmp_path / folder), cwd=tmp_path, **more
        )

    teacher, pupil, name = person("teacher"), person("pupil"), "<b>[red]10b\x1b]0;x\x07"
    key = as_json(stack.cli("key", "create", "room 12", "--json"))
    assert "room 12" in teacher("login", stack.url, input=key["token"]).stdout
    terms = "--seats", "3", "--expires", "31.07.2099", "--url", "http://room.example"
    created = teacher("class", "create", name, *terms).stdout
    assert "[red]10b" in created
    assert "\x1b" not in created
    [slips] = (file.read_text() for file in tmp_path.glob("slips-*.html"))
    assert (slips.count("<img"), "<b>" in slips) == (3, False)

    token = re.search(r"<code>(.*?)</code>", slips)[1]
    assert pupil("login", stack.url, "--token", token).returncode == 0
    assert pupil("class", "list").returncode == 3
    teacher("class", "pause", name)
    run = pupil("train", "moons", "--seed", "31337", "--no-wait").stdout.strip()
    assert re.search(r"moons, cce +paused", teacher("class", "show", name).stdout)

    command = [*FNNLAB, "class", "watch", name, "--json"]
    board = OrphanProofProcess(
        command, env=environment(tmp_path / "teacher"), stdout=subprocess.PIPE
    )
    statuses = (json.loads(line)["seats"][0]["latest_run"]["status"] for line in board.stdout)
    assert next(statuses) == "queued"
    teacher("class", "resume", name)
    assert "finished" in statuses
    board.finish(0)

    assert pupil("watch", run).returncode == 0
    teacher("seat", "replace-slip", name, "1")
    assert pupil("runs").returncode == 3
    teacher("class", "delete", name, "--yes")
    assert as_json(teacher("class", "list", "--json")) == []
