"""`python -m benchmarks`: every speed target, side by side with the peers."""

import subprocess
import sys

verdicts = []
for name in ("engine", "classroom", "latency", "capacity"):
    print(f"\n=== {name}", flush=True)
    # A process each, because the engine's pins itself to one core.
    command = [sys.executable, "-u", "-m", f"benchmarks.{name}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            print(line, end="", flush=True)
            verdicts += [line] * line.startswith(("met ", "MISSED"))
    if process.returncode:
        sys.exit(f"{name} failed")
print("\n=== All targets\n", *verdicts, sep="", end="")
