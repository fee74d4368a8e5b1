"""Why a solver's program failed in its sandbox."""

from burnish.agents.environment import ATTEMPT_SPEC
from burnish.agents.solvers.launcher import NOTE_PREFIX
from burnish.core.text import one_line
from burnish.sandbox.shell import KILLED
from burnish.sandbox.tunnel import TunnelResult

MIN_FREE_DISK = 2**20  # bytes
MAX_PROCESSES = 0.9 * ATTEMPT_SPEC.processes


def why_it_failed(result: TunnelResult) -> str | None:
    """Return the cause to record for a program that has ended, or None if it ended well."""
    if result.free_disk < MIN_FREE_DISK:
        return "filled the disk"
    if result.processes > MAX_PROCESSES:
        return "started too many processes"
    if result.stopped or result.exit_code == 0:
        return result.stopped
    log = [line for line in result.stderr.splitlines() if line and not line.startswith(NOTE_PREFIX)]
    if result.exit_code == KILLED or any(line.startswith("MemoryError") for line in log):
        return "ran out of memory"
    detail = one_line(log[-1]) if log else f"exit status {result.exit_code}"
    return f"crashed: {detail}"
