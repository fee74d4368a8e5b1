"""Every speed benchmark, one after another: python benchmarks/speed [NAME...]

The table goes to standard output, and the figures behind it to standard error.
"""

import subprocess
import sys
import time
from pathlib import Path

from rig import note

NAMES = ["ceiling", "peers", "rate_limit", "schedule", "caching", "startup", "scale", "local_model"]
LONGEST = 600  # seconds for one of them

print("| Work | Target | Measured | |\n|---|---|---|---|", flush=True)
failed = False
for name in sys.argv[1:] or NAMES:
    began = time.monotonic()
    try:
        script = Path(__file__).with_name(f"{name}.py")
        subprocess.run([sys.executable, script], check=True, timeout=LONGEST)
    except subprocess.SubprocessError as failure:
        failed = True
        print(f"| {name} | | {type(failure).__name__} | FAILED |", flush=True)
    note(f"{name} took {time.monotonic() - began:.0f} s")
sys.exit(failed)
