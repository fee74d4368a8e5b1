"""What the sandbox adds to an attempt: a warm container beside a new one, taking turns.

    python -m benchmarks.sandbox_overhead [IMAGE]

An attempt is timed whole, with the cleaning or removal after it. Its harness returns at once.
"""

import argparse
import asyncio
import contextlib
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles
from unittest.mock import patch

from burnish.core.config import resolve_settings
from burnish.core.observer import Observer
from burnish.evolver.context.open_run import open_run
from burnish.evolver.evaluate.open_evaluator import open_evaluator
from burnish.sandbox.backends.docker.container import Container

TURNS = 40
FILES = {
    "tasks.csv": "input,expected,files\nGo.,done,data.txt\n",
    "data.txt": "x" * 100_000,
    "harness/agent.py": "def solve(): return 'done'",
    "skill/SKILL.md": "---\nname: skill\ndescription: Nothing.\n---\n",
}


async def attempts(stack: contextlib.AsyncExitStack, folder: Path, name: str, **settings: object):
    given = {key: folder / key for key in ("harness", "skill")} | {"tasks": folder / "tasks.csv"}
    given |= {"model": "vllm/never-called", "out": folder / name}
    context, problem = await stack.enter_async_context(
        open_run("eval", resolve_settings({}, given | settings), Observer())
    )
    solver = (await open_evaluator(context, problem, problem.inputs.tasks)).solver

    async def timed() -> float:
        began = time.perf_counter()
        assert (await solver.attempt(problem.start, problem.inputs.tasks[0])).output == "done"
        return 1000 * (time.perf_counter() - began)

    return timed


async def measure(folder: Path, image: str | None) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {"new container": [], "warm container": [], "bubblewrap": []}
    # A container that is never used again need not be cleaned, or measured for cleaning.
    never_again = patch.object(Container, "_clean", lambda _: None)
    async with contextlib.AsyncExitStack() as stack:
        with never_again:
            new = await attempts(stack, folder, "new", sandbox="docker", image=image)
        warm = await attempts(stack, folder, "warm", sandbox="docker", image=image)
        bubblewrap = await attempts(stack, folder, "bwrap", sandbox="bwrap")
        for _ in range(TURNS):
            with never_again:
                times["new container"].append(await new())
            times["warm container"].append(await warm())
            times["bubblewrap"].append(await bubblewrap())
    return times


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("image", nargs="?")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in FILES.items():
            Path(scratch, name).parent.mkdir(exist_ok=True)
            Path(scratch, name).write_text(text, encoding="utf-8")
        times = asyncio.run(measure(Path(scratch), given.image))
    print("| Sandbox | Median ms | Quartiles | Ratio to new |\n|---|---|---|---|")
    for name, each in times.items():
        low, middle, high = quantiles(each)
        ratio = middle / median(times["new container"])
        print(f"| {name} | {middle:.0f} | {low:.0f} to {high:.0f} | {ratio:.2f} |")
