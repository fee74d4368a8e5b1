"""Every speed benchmark, one after another: python benchmarks/speed [NAME...]

The table goes to standard output, and the figures behind it to standard error.
"""

import subprocess
import sys
import time
from pathlib import Path

from rig import note

NAMES = ["ceiling", "peers", "rate_limit", "schedule", "local_model", "caching", "scale", "startup"]

print("| Work | Target | Measured | |\n|---|---|---|---|", flush=True)
failed = False
for name in sys.argv[1:] or NAMES:
    began = time.monotonic()
    if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]).returncode:
        failed = True
        print(f"| {name} | | it failed to run | |", flush=True)
    note(f"{name} took {time.monotonic() - began:.0f} s")
sys.exit(failed)
