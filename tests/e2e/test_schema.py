import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import ADMIN, Stack

# Limits and the meaning of a spec are checked beyond its schema, so valid data may be refused.
SKIPPED_CHECKS = "positive_data_acceptance"
# Its own list of what counts as a refusal lacks 413.
REFUSALS = """[checks.negative_data_rejection]
expected-statuses = [400, 401, 403, 404, 405, 409, 413, 415, 422, 429]"""
# The bounds of a spec make a third of all cases. They are walked once, for POST /runs, and fuzzed
# wherever else a spec is taken.
COVERAGE = """[phases.coverage]
unexpected-methods = ["put"]
[[operations]]
include-path-regex = "/networks/|/classes/.*/runs$|/studies$"
phases.coverage.enabled = false"""


@pytest.mark.timeout(480)
def test_schemathesis_finds_no_server_error_and_no_departure_from_the_schema(tmp_path):
    with Stack(tmp_path, max_run_seconds=1, max_class_seats=50) as stack:
        run = stack.client().compare("penguins")
        classroom, _ = stack.seats(1)
        known = {
            "run_id": run.runs[0].id,
            "class_id": classroom.id,
            "seat_id": classroom.seats[0].id,
            "assignment_id": stack.client().assignments.create(classroom.id, "digits").id,
            "projection_id": stack.client().project("iris").id,
            "question_id": "count",
        }
        lines = [
            f'"path.{name}" = "{value}"' for name, value in (known | {"study_id": run.id}).items()
        ]
        # Reading and changing get real ids, so that they reach more than 404. Deleting does not.
        settings = ['[[operations]]\nexclude-method = "DELETE"\n[operations.parameters]', *lines]
        (tmp_path / "schemathesis.toml").write_text("\n".join([REFUSALS, COVERAGE, *settings]))
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{stack.url}/openapi.json",
        ]
        command += ["--header", f"Authorization: Bearer {ADMIN}", "--seed", "1", "-n", "4"]
        command += ["--checks", "all", "--exclude-checks", SKIPPED_CHECKS]
        command += ["--request-timeout", "60"]
        command += ["--exclude-operation-id", "Webhooks_post"]  # we would call made-up addresses
        command += ["--phases", "examples,coverage,fuzzing", "--generation-database", "none"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, "\n".join(line[:300] for line in result.stdout.splitlines())
        assert '"status": 500' not in stack.log.read_text()
