"""What the driver can sustain: its processor time for each attempt, locally and on Ray.

    python -m benchmarks.ray_driver

The model is a scripted server in another process. The cluster is two nodes on loopback, which share
this machine with the driver and the server. So attempts a second are a floor, and processor time
tells what a driver with a core to itself could do.
"""

import argparse
import asyncio
import contextlib
import multiprocessing
import os
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from burnish.core.config import resolve_settings
from burnish.core.observer import Observer
from burnish.evolver.context.open_run import open_run
from burnish.evolver.evaluate.open_evaluator import open_evaluator
from testkit.cluster import Cluster
from testkit.harness import bash
from testkit.provider import Provider

SKILL = "---\nname: skill\ndescription: Answer.\n---\n" + "Answer with care. " * 110
STEPS = 20


class Work(NamedTuple):
    title: str
    tasks: int
    calls: int  # in an attempt
    settings: dict[str, object]


WORK = [
    Work("chat, 64 in flight, 0.1 s a call", 1000, 1, {"concurrency": 64, "model": "vllm/0.1"}),
    Work("chat, 1,000 in flight, 2 s a call", 2000, 1, {"concurrency": 1000, "model": "vllm/2"}),
    Work(
        f"agent, {STEPS} calls, 8 in flight",
        24,
        STEPS,
        {"concurrency": 8, "model": "vllm/0.1", "solver": "agent", "sandbox": "bwrap"},
    ),
]


def respond(call):
    """The model's name is its delay. An agent reads 2 kB more at each step."""
    time.sleep(float(call.body["model"]))
    steps = sum(turn.role == "assistant" for turn in call.messages)
    return bash("seq 1000 1400") if call.tools and steps < STEPS - 1 else "done"


def serve(pipe):
    with Provider(respond) as provider:
        pipe.send(provider.url)
        pipe.recv()


def actors_seconds(cluster):
    seconds = 0
    for process in (each for node in cluster.nodes for each in cluster.processes(node)):
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.name().startswith("ray::NodeActor"):
                seconds += sum(process.cpu_times()[:2])
    return seconds


async def measure(work, cluster, folder, **settings):
    """Seconds on the clock, of the driver's processor time, and of the actors'."""
    rows = "".join(f"Task {number}.,done\n" for number in range(work.tasks))
    (folder / "tasks.csv").write_text(f"input,expected\n{rows}", encoding="utf-8")
    (folder / "SKILL.md").write_text(SKILL, encoding="utf-8")
    settings |= {"tasks": folder / "tasks.csv", "skill": folder / "SKILL.md", "out": folder / "run"}
    settings |= {"price": "1,1", "budget": 1000} | work.settings
    async with open_run("eval", resolve_settings({}, settings), Observer()) as (context, problem):
        tasks = problem.inputs.tasks
        evaluator = await open_evaluator(context, problem, tasks)
        await evaluator.run_batch("Warming up", "eval", [problem.start], tasks[:4], range(1, 2))
        before = time.monotonic(), time.process_time(), actors_seconds(cluster)
        await evaluator.run_batch("Measuring", "eval", [problem.start], tasks, 1)
        after = time.monotonic(), time.process_time(), actors_seconds(cluster)
        assert all(
            trial.grade.score for trial in evaluator.recorded(problem.start, tasks, 1).trials
        )
    return [end - start for start, end in zip(before, after, strict=True)]


def main(cluster, url):
    print("| Work | Executor | Attempts/s | Driver, ms a call | To local | Nodes, ms a call |")
    print("|---|---|---|---|---|---|")
    for work in WORK:
        costs = []
        for executor in ("local", "ray"):
            where = {"base_url": url, "executor": executor, "ray_address": cluster.address}
            with tempfile.TemporaryDirectory() as scratch:
                clock, *used = asyncio.run(measure(work, cluster, Path(scratch), **where))
            driver, nodes = (1000 * seconds / work.tasks / work.calls for seconds in used)
            costs.append(driver)
            print(
                f"| {work.title} | {executor} | {work.tasks / clock:.1f} | {driver:.2f} "
                f"| {driver / costs[0]:.2f} | {f'{nodes:.2f}' if nodes else ''} |",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.parse_args()
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=[theirs], daemon=True).start()
    with Cluster() as cluster:
        os.environ.update(cluster.variables)  # before Ray is imported
        cluster.add()
        cluster.add()
        main(cluster, ours.recv() + "/v1")
