"""`python -m fnnlab_service COMMAND`, which is what the CLI's server commands start."""

import argparse
import os
import sys
from pathlib import Path

# Requests run side by side in threads; BLAS must not add its own. Set before NumPy loads.
os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")

# glibc would keep freed memory for each of the API's hundreds of threads, and in each of its heaps.
# It reads these settings only as a program starts.
if sys.argv[1:2] == ["api"] and "GLIBC_TUNABLES" not in os.environ:
    os.environ["GLIBC_TUNABLES"] = "glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1"
    os.execv(sys.executable, sys.orig_argv)

from fnnlab_service.hosting import maintenance, redis_program, supervisor
from fnnlab_shared.settings import load_settings
from fnnlab_shared.startup import plain_errors

parser = argparse.ArgumentParser(prog="python -m fnnlab_service")
parser.add_argument("command", choices=["serve", "api", "backup", "restore", "find-redis"])
parser.add_argument("file", nargs="?", type=Path)
parser.add_argument("--replace", action="store_true")
parser.add_argument("--json", action="store_true")
parser.add_argument("--socket", type=int, help="a listening socket, inherited from `serve`")
arguments = parser.parse_args()
sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]

with plain_errors():
    settings = load_settings()
    match arguments.command:
        case "serve":
            supervisor.serve(settings, as_json=arguments.json)
        case "api":
            from fnnlab_service.hosting import api_process

            api_process.serve_api(settings, arguments.socket)
        case "backup":
            maintenance.backup(settings, arguments.file, as_json=arguments.json)
        case "restore":
            maintenance.restore(
                settings, arguments.file, replace=arguments.replace, as_json=arguments.json
            )
        case "find-redis":
            redis_program.locate(install=settings.install_redis)
