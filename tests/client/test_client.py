import io
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import requests
from IPython.core.formatters import DisplayFormatter
from PIL import Image

from fnnlab import Client, credentials
from fnnlab.errors import Invalid, Unauthorized, Unavailable, WaitTimeout
from tests.harness import QUICK, environment, free_port, long_run


@contextmanager
def forgetful_proxy(target, replies_to_lose):
    """Passes each POST on, but hangs up in place of the first few replies."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            reply = requests.post(target + self.path, body, headers=dict(self.headers))
            server.forwarded += 1
            if server.forwarded > replies_to_lose:
                self.send_response(reply.status_code)
                self.send_header("X-Request-Id", reply.headers["X-Request-Id"])
                self.end_headers()
                self.wfile.write(reply.content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.forwarded = 0
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", server
        finally:
            server.shutdown()


def test_a_submission_whose_reply_is_lost_is_repeated_and_makes_one_run(stack):
    _, [seat] = stack.seats(1)
    with forgetful_proxy(stack.url, 2) as (url, proxy):
        run = Client(url, seat.token).submit(QUICK)
    assert proxy.forwarded == 3
    assert [each.id for each in seat.runs()] == [run.id]


def test_what_could_happen_twice_is_not_repeated(stack, client):
    with forgetful_proxy(stack.url, 1) as (url, proxy), pytest.raises(Unavailable):
        Client(url, client.token).classes.create("once", 1)
    assert proxy.forwarded == 1


def test_epochs_arrive_once_each_while_the_run_trains(client):
    run = client.submit(long_run(seed=20, epochs=4000))
    stream = run.epochs()
    first = next(stream)
    assert not client.run(run.id).state.ended
    seen = [first, *stream]
    assert [each.epoch for each in seen] == list(range(4001))
    assert [each.train["loss"] for each in seen] == run.metrics().train.loss.tolist()
    assert run.status == "finished"


def test_a_deadline_ends_the_wait_and_not_the_run(client):
    run = client.submit(long_run(seed=21))
    with pytest.raises(WaitTimeout):
        run.wait(timeout=0.2)
    assert run.cancel().status == "cancelled"


def test_a_bad_spec_raises_and_a_diverged_run_does_not(client):
    with pytest.raises(Invalid) as refusal:
        client.submit("xor", loss="hinge")
    assert (refusal.value.field, refusal.value.choices) == (
        "loss",
        ["cce", "mse", "smoothed_cce", "bce"],
    )
    with pytest.raises(Invalid, match="finite"):
        client.submit("xor", training={"l2": np.nan})
    assert client.train("ce-vs-mse", training={"learning_rate": 100}).status == "diverged"


def test_numpy_goes_in_and_comes_out(client):
    study = client.compare(QUICK, vary={"seed": np.arange(2)}, generator={"size": np.int64(2500)})
    rows = study.runs[1].predictions()
    assert rows.row.tolist() == list(range(1, 2501))
    again = study.runs[1].predict(np.tile(rows.inputs, (5, 1)))
    assert again.predicted.tolist() == rows.predicted.tolist() * 5


def test_a_stored_token_goes_only_to_its_own_service(stack, tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", environment(tmp_path))
    credentials.Login(stack.url, stack.client().token).save()
    assert Client().me().role == "admin"
    with pytest.raises(Unauthorized, match="No token is known"):
        Client(f"http://127.0.0.1:{free_port()}")


def test_pictures_are_saved_in_every_format(lesson, tmp_path):
    saved = {
        kind: lesson.save(tmp_path / f"a.{kind}").read_bytes()
        for kind in ("png", "svg", "pdf", "gif", "html")
    }
    assert Image.open(io.BytesIO(saved["png"])).width > 1400
    assert Image.open(io.BytesIO(saved["gif"])).n_frames >= 30
    assert saved["pdf"].startswith(b"%PDF")
    assert b"<svg" in saved["svg"]
    assert set(re.findall(rb'(?:src|href)="(.{5})', saved["html"])) == {b"data:"}
    first = lesson.runs[0].summary.first_perfect_epoch
    titles = [axes.get_title("left") for axes in lesson.plot().axes]
    assert sum(f"epoch {first}," in title for title in titles) == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "spec",
    [
        {"dataset": "penguins", "features": ["body_mass_g"]},
        {"dataset": "penguins", "features": ["bill_length_mm", "bill_depth_mm", "year"]},
        {"dataset": "blobs", "generator": {"classes": 40}, "split": {"validation": 0.2}},
        {"dataset": "penguins", "features": ["island", "sex"], "loss": "cce"},
        {"dataset": "digits"},
        {"dataset": "wave", "derived": {"degree": 9}},
        {"dataset": "hills"},
        {"dataset": "spiral", "training": {"learning_rate": 1e9}},
    ],
)
def test_odd_runs_show_in_a_notebook(client, spec):
    run = client.train(spec)
    assert "data:image/png" in DisplayFormatter().format(run)[0]["text/html"]
    assert "image/png" in DisplayFormatter().format(run.plot())[0]
