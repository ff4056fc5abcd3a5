import io
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import openapi_spec_validator
import pandas as pd
import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.harness import ADMIN, QUICK, Stack, eventually, long_run


def test_softmax_gives_the_values_of_the_course(client):
    reply = client.softmax([0, 0, 1], target=2)
    assert reply.probabilities == pytest.approx([0.211942, 0.211942, 0.576117], abs=1e-6)
    assert reply.cce.loss == pytest.approx(0.551445, abs=1e-6)
    assert reply.cce.gradient == pytest.approx([0.211942, 0.211942, -0.423883], abs=1e-6)
    assert reply.mse.loss == pytest.approx((2 * 0.211942**2 + 0.423883**2) / 2, abs=1e-6)
    wrong = client.softmax([5, -5, -5], target=1)
    assert wrong.cce.gradient_norm == pytest.approx(1.414, abs=1e-3)
    assert wrong.mse.gradient_norm == pytest.approx(0.00017, abs=1e-5)
    assert client.softmax([2, 0], 0).probabilities[0] == pytest.approx(0.880797, abs=1e-6)
    assert client.softmax([1e6, -1e6], 1).cce.loss == 2e6


def test_a_dataset_is_described_as_its_download_is(stack):
    _, [client] = stack.seats(1)  # who has no uploads
    for dataset in client.datasets:
        sheet = pd.read_csv(io.StringIO(client.datasets.csv(dataset.id)))
        assert len(sheet) == dataset.rows
        for column in dataset.columns:
            assert column.missing == sheet[column.name].isna().sum()
            if column.kind == "number":
                assert column.mean == pytest.approx(sheet[column.name].mean())
            else:
                assert (
                    column.counts == sheet[column.name].dropna().map(str).value_counts().to_dict()
                )
    assert client.datasets.get("spiral", size=90, classes=3).columns[2].counts == dict.fromkeys(
        "ABC", 30
    )


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", "/runs", b"{", 422),
        ("POST", "/runs", b"\xff\xfe", 422),
        ("POST", "/runs", b"[" * 5000, 422),
        ("POST", "/runs", b'{"dataset": "xor", "training": {"l1": NaN}}', 422),
        ("POST", "/studies", b'{"base": {"dataset": "xor"}, "vary": {"split.test": [NaN]}}', 422),
        ("POST", "/runs", b" " * 1_000_001, 413),
        ("POST", "/softmax", b'{"logits": [1, 2], "target": 2}', 422),
        ("GET", "/runs?limit=0", None, 422),
        ("GET", "/runs?limt=1", None, 422),
        ("GET", "/runs/nothing", None, 404),
        ("GET", "/nowhere", None, 404),
        ("PUT", "/runs", None, 405),
    ],
    ids=lambda value: str(value)[:30],
)
def test_every_error_is_a_problem_document(http, method, path, body, status):
    reply = http.request(method, path, data=body)
    assert reply.headers["Content-Type"] == "application/problem+json"
    assert reply.status_code == reply.json()["status"] == status
    assert ("Allow" in reply.headers) == (status == 405)


def test_a_huge_body_is_refused_before_it_is_sent(stack):
    with socket.create_connection(("127.0.0.1", urlsplit(stack.url).port)) as line:
        line.sendall(b"POST /api/v1/runs HTTP/1.1\r\nHost: x\r\nContent-Length: 900000000\r\n\r\n")
        assert line.makefile("rb").readline().split()[1] == b"413"


def test_a_file_of_twice_the_limit_is_told_the_limit_in_its_senders_language(http):
    file, german = {"file": b"1,2\n" * 10_000_000}, {"Accept-Language": "de"}
    reply = http.post("/datasets", files=file, headers=german)
    assert reply.status_code == 413
    assert "20 MB für" in reply.json()["detail"]


def test_long_polls_past_the_limit_are_answered_at_once_and_the_others_when_they_can_be(tmp_path):
    with Stack(tmp_path, max_waiting=70, workers=1) as stack, ThreadPoolExecutor(75) as pool:
        run = stack.client().submit(long_run(seed=1))
        polls = [pool.submit(stack.http().get, f"/runs/{run.id}?wait=30") for _ in range(75)]
        eventually(lambda: sum(poll.done() for poll in polls) >= 5)
        run.cancel()
        assert [poll.result().json()["status"] for poll in polls].count("cancelled") == 70


@pytest.mark.parametrize(("name", "version"), [("openapi", "3.1.0"), ("swagger", "3.0.3")])
def test_the_api_documents_are_valid(stack, name, version):
    document = requests.get(f"{stack.url}/{name}.json").json()
    openapi_spec_validator.validate(document)
    assert document["openapi"] == version


def test_the_documented_examples_work(stack, http):
    models = requests.get(f"{stack.url}/openapi.json").json()["components"]["schemas"]
    for path, model in {"/runs": "Run", "/studies": "Study", "/softmax": "Softmax"}.items():
        assert http.post(path, json=models[f"{model}Request"]["examples"][0]).ok
    assert "swagger-ui" in requests.get(f"{stack.url}/docs").text


def test_prometheus_metrics_are_the_admins_and_count_runs(stack, client):
    def finished():
        text = requests.get(
            f"{stack.url}/metrics", headers={"Authorization": f"Bearer {ADMIN}"}
        ).text
        families = {family.name: family.samples for family in text_string_to_metric_families(text)}
        assert families["fnnlab_workers"][0].value == 2
        return sum(
            s.value for s in families["fnnlab_events"] if s.labels["event"] == "runs_finished"
        )

    before = finished()
    client.train(QUICK)
    assert finished() > before
    assert requests.get(f"{stack.url}/metrics").status_code == 401


def test_logs_link_a_request_to_its_run_and_hold_no_token_or_address(stack):
    classroom, [seat] = stack.seats(1)
    http = stack.http(seat.token)
    reply = http.post("/runs", json=QUICK | {"seed": 9876})
    run_id = reply.json()["id"]
    http.get(f"/runs/{seat.token}?token={seat.token}")
    seat.run(run_id).wait()
    text = stack.log.read_text()
    lines = [json.loads(line) for line in text.splitlines()]
    [request] = [line for line in lines if line.get("request_id") == reply.headers["X-Request-Id"]]
    assert request["run_id"] == run_id
    assert any(run_id in line.get("run_ids", ()) for line in lines)
    for secret in (seat.token, ADMIN, classroom.join_code, "127.0.0.1"):
        assert secret not in text
