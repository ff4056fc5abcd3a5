"""Where compiled code is kept, so that only a first start has to compile it."""

import fcntl
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numba
from platformdirs import user_cache_path

from fnnlab_shared import maths
from fnnlab_shared.logs import log
from fnnlab_worker.engine.arithmetic import PROCESSOR


def cache_folder() -> Path:
    """Named after all that the code is made from. Numba itself would watch only one file."""
    places = Path(maths.__file__).parent, Path(__file__).parent
    sources = [file.read_bytes() for place in places for file in sorted(place.glob("*.py"))]
    facts = repr((sources, places, PROCESSOR, numba.__version__)).encode()
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("fnnlab"))
    return root / f"engine-{hashlib.sha256(facts).hexdigest()[:16]}"


def is_cached() -> bool:
    return any(cache_folder().glob("*/*.nbi"))


@contextmanager
def using_cache() -> Iterator[None]:
    """One process at a time, so that workers that start together compile once."""
    folder = cache_folder()
    with ExitStack() as cleanup:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            fcntl.flock(cleanup.enter_context((folder / "lock").open("w")), fcntl.LOCK_EX)
        except OSError:  # Numba reads only from a folder that it can write to
            copy = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
            if folder.is_dir():
                shutil.copytree(folder, copy, copy_function=shutil.copyfile, dirs_exist_ok=True)
            for each in (copy, *copy.iterdir()):
                each.chmod(0o700)
            folder = copy
        if not is_cached():
            log.warning("compiling the engine for this processor: once, for some seconds")
        numba.config.CACHE_DIR = str(folder)
        yield
