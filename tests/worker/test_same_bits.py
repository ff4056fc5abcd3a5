"""A seed gives the same run on every processor, and a start after the first compiles nothing."""

import json
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fnnlab_shared.maths import portable
from fnnlab_shared.results.progress import ENGINE_VERSION
from fnnlab_worker.engine import cache
from fnnlab_worker.warm_up import warm_up
from tests.worker.pinned import digests

# If these change, raise ENGINE_VERSION and pin the new ones under it.
PINNED = {
    3: {
        "generated data": "a166b6eb570e4054",
        "formula": "8e5edf8ef663e624",
        "worksheet": "0b267f95199b4cb2",
        "sines": "dd9dd466865cc06c",
        "two classes": "bb184afcc9669e6d",
        "values": "09b735d06a1e16ff",
        "handwriting": "64d23dba78311aba",
        "augmented": "8fa5e3f2d8dc0f89",
        "wide": "894b18b4081d467b",
    }
}
NUMPY_EXTENSIONS = np.show_config("dicts")["SIMD Extensions"].get("found", [])


def python(*words, **settings):
    command, root = [sys.executable, *words], Path(__file__).parents[2]
    return subprocess.check_output(command, cwd=root, env=os.environ | settings, text=True)


def test_this_engine_gives_the_bits_that_are_pinned_for_its_version():
    assert digests() == PINNED[ENGINE_VERSION]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="narrows the instruction set of x86")
@pytest.mark.parametrize(
    ("numba", "blas", "numpy_keeps"), [("haswell", "Haswell", 1), ("nehalem", "Nehalem", 0)]
)
def test_so_does_a_processor_without_avx_512_or_even_fused_multiply_add(numba, blas, numpy_keeps):
    printed = python(
        *("-m", "tests.worker.pinned"),
        NUMBA_CPU_NAME=numba,
        NUMBA_CPU_FEATURES="",
        OPENBLAS_CORETYPE=blas,
        NPY_DISABLE_CPU_FEATURES=" ".join(NUMPY_EXTENSIONS[numpy_keeps:]),
    )
    assert json.loads(printed.splitlines()[-1]) == PINNED[ENGINE_VERSION]


@given(st.floats(-60, 60))
def test_the_portable_sine_and_exp_are_right(x):
    assert portable.sin_pi(np.array(x)) == pytest.approx(np.sin(np.pi * x), abs=1e-13)
    assert portable.exp(np.array(x)) == pytest.approx(np.exp(x), rel=1e-13)


def test_a_later_start_loads_the_code_even_from_a_folder_that_it_cannot_write_to(tmp_path):
    warm_up()
    folder = shutil.copytree(cache.cache_folder(), tmp_path / cache.cache_folder().name)
    (folder / "lock").unlink()
    (folder / "lock").mkdir()  # opening it then fails, for root too
    printed = python(
        "-m", "fnnlab_worker.warm_up", NUMBA_CACHE_DIR=str(tmp_path), NUMBA_DEBUG_CACHE="1"
    )
    assert printed.count("data loaded") == 3
    assert "saved" not in printed
    assert "compiling" not in printed


def test_a_first_start_says_that_it_compiles(tmp_path):
    first = "from fnnlab_worker.engine.cache import using_cache\nwith using_cache(): pass"
    assert "compiling the engine" in python("-c", first, NUMBA_CACHE_DIR=str(tmp_path))


def test_a_changed_formula_is_compiled_afresh(tmp_path, monkeypatch):
    maths = shutil.copytree(Path(cache.maths.__file__).parent, tmp_path / "maths")
    monkeypatch.setattr(cache.maths, "__file__", str(maths / "__init__.py"))
    before = cache.cache_folder()
    (maths / "activations.py").write_text("changed")
    assert cache.cache_folder() != before
