"""A request just past each limit, and an API with little memory to spare."""

import io
import zipfile

import openpyxl
import psutil

SPARE_BYTES = 60_000_000


def cap_memory(api, spare=SPARE_BYTES):
    cap = api.memory_info().data + spare
    api.rlimit(psutil.RLIMIT_DATA, (cap, api.rlimit(psutil.RLIMIT_DATA)[1]))


def _run(dataset="moons", **settings):
    return "/runs", {"json": {"dataset": dataset, **settings}}


def _upload(content):
    return "/datasets", {"files": {"file": ("table", content)}}


def _padded_workbook():
    file = io.BytesIO()
    openpyxl.Workbook().save(file)
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 100_000_001)
    return file.getvalue()


def requests_past_limits(client):
    """By limit: a path, what to post there, and words that the refusal must hold."""
    labels = client.datasets.upload({"x": range(303), "y": [f"k{n % 101}" for n in range(303)]}).id
    many, wide = {"size": 200_000}, {"hidden": [1024] * 8}
    cases = {
        "rows of a generator": (_run(generator={"size": 200_001}), "200,000"),
        "rows of a file": (_upload(b"x,y\n" + b"1,2\n" * 200_001), "200,000"),
        "columns": (_upload((b"1," * 1000 + b"1\n") * 3), "1,000"),
        "upload size": (_upload(b"1,2\n" * 5_000_001), "20 MB"),
        "unpacked size": (_upload(_padded_workbook()), "100 MB"),
        "JSON size": (_run(target="x" * 1_000_000), "1 MB"),
        "inputs": (_run("digits", derived={"degree": 30}), "1,000"),
        "input values": (_run(generator=many, derived={"degree": 15}), "25,000,000"),
        "classes": (_run(labels, target="y", task="classification"), "100"),
        "hidden layers": (_run(architecture={"hidden": [2] * 9}), "limit of 8"),
        "units": (_run(architecture={"hidden": [1025]}), "1,024"),
        "epochs": (_run(training={"epochs": 100_001}), "100,000"),
        "resolution": (_run(heatmaps={"resolution": 401}), "400"),
        "run time": (_run(generator=many, training={"epochs": 100_000}), "600 s"),
        "stored size": (_run(training={"epochs": 9000}, heatmaps={"frames": "all"}), "64 MB"),
        "step": (
            _run(generator=many, architecture=wide, training={"batch_size": 100_000}),
            "256 MB",
        ),
        "study runs": (("/studies", {"json": {"base": {"dataset": "moons"}, "seeds": 501}}), "500"),
        "seats": (("/classes", {"json": {"name": "large", "seats": 1001}}), "1,000"),
    }
    return {name: (*request, words) for name, (request, words) in cases.items()}
