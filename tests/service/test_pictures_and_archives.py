import io
import struct
import tracemalloc
from contextlib import suppress
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from fnnlab_service.tables.archives import read_archive
from fnnlab_service.tables.pictures import MOST_BYTES, as_webp, read_picture
from fnnlab_shared.errors import Invalid
from fnnlab_shared.specs.limits import Limits


def saved(picture, form="PNG", **options):
    picture.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


def zipped(files, method=ZIP_DEFLATED):
    with ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_a_photo_is_turned_upright_and_loses_what_its_camera_noted():
    notes = Image.Exif()
    notes.update({0x0112: 6, 0x013B: "secret"})
    kept = as_webp(read_picture(saved(Image.new("RGB", (3000, 1500), "red"), "JPEG", exif=notes)))
    assert Image.open(io.BytesIO(kept)).size == (700, 1400)
    assert b"secret" not in kept


@pytest.mark.parametrize(
    ("mode", "colour", "seen"), [("RGBA", (0, 0, 0, 0), 255), ("I;16", 128 * 257, 128), ("1", 0, 0)]
)
def test_every_kind_of_pixel_looks_as_it_does_on_paper(mode, colour, seen):
    assert read_picture(saved(Image.new(mode, (4, 4), colour))).getpixel((1, 1)) == (seen,) * 3


def test_even_noise_ends_up_small():
    noise = np.random.default_rng(0).integers(0, 256, (900, 900, 3), np.uint8)
    assert len(as_webp(Image.fromarray(noise))) <= MOST_BYTES


def test_what_is_too_large_or_no_picture_is_refused():
    with pytest.raises(Invalid, match="megapixels"):
        read_picture(saved(Image.new("1", (6000, 6000))))
    with pytest.raises(Invalid, match="not a picture"):
        read_picture(b'<svg xmlns="http://www.w3.org/2000/svg"/>')


def test_an_archive_gives_its_files_without_clutter():
    files = {"a/b.txt": b"1", "a/": b"", "__MACOSX/a/._b.txt": b"2", "a/.DS_Store": b"3"}
    assert read_archive(zipped(files), Limits(), 1) == {"a/b.txt": b"1"}


def test_an_archive_never_unpacks_to_more_than_the_limit():
    large, limits = zipped({"a": bytes(20_000_000)}), Limits(max_unpacked_mb=1)
    understated = large.replace(struct.pack("<I", 20_000_000), struct.pack("<I", 10))
    cases = [
        (large, "limit is 1 MB"),
        (understated, "damaged"),
        (zipped({"a": b"1"}, ZIP_BZIP2), "plain zip"),
        (zipped({"a": b"", "b": b""}), "2 files"),
    ]
    tracemalloc.start()
    for content, cause in cases:
        with pytest.raises(Invalid, match=cause):
            read_archive(content, limits, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


@given(st.integers(0, 120), st.integers(0, 255))
def test_a_damaged_file_is_read_or_refused_with_a_message(place, byte):
    for content, read in [
        (saved(Image.new("RGB", (9, 9))), read_picture),
        (zipped({"a": b"1" * 99}), lambda content: read_archive(content, Limits(), 9)),
    ]:
        with suppress(Invalid):
            assert read(content[:place] + bytes([byte]) + content[place + 1 :]) is not None
