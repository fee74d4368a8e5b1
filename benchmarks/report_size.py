"""The report of a large run: its size, the time to write it, and its speed in a browser.

python -m benchmarks.report_size [--attempts 20000] [--keep FOLDER]

The run is a real one against the tests' scripted server, with replies of about 1,000 characters
that all differ. It is paused in the test, to time a resume that buys nothing and pauses again.
"""

import argparse
import itertools
import os
import random
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from statistics import median

from burnish.core.observer import Observer
from burnish.report.page import try_write_report
from testkit.browser import chromium, opened
from testkit.project import SKILL, SKILL_PATH, Project, round_of, solve
from testkit.provider import Fail, Provider, Say

ROUNDS, REPEATS = 8, 3
AFTER_A_FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def script(project: Project, calls_until_outage: int) -> None:
    chance, calls = random.Random(0), itertools.count()

    def reply(call):
        if next(calls) >= calls_until_outage:
            return Fail(503)
        working = " ".join(f"{chance.getrandbits(32):08x}" for _ in range(110))
        return f"{working}\n{solve(call) if chance.random() < 0.8 else 'a slip'}"

    def edit(call):
        rules = ["RULE green", "RULE blue", "RULE amber", *(f"Note {n}." for n in range(ROUNDS))]
        text = SKILL + "\n".join(rules[: round_of(call)]) + "\n"
        write = Say(tools=[("bash", {"command": f"printf -- '{text}' > {SKILL_PATH}"})])
        return "Added a line." if call.messages[-1].role == "tool" else write

    project.solve, project.evolve = reply, edit


def processor_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return median(once() for _ in range(3))


def in_a_browser(report: Path) -> tuple[float, float]:
    """The page's processor seconds until the grid is painted, and to paint the other split's."""

    def busy_until_painted(page) -> float:
        page.evaluate(AFTER_A_FRAME)
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable")
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")

    loads, clicks = [], []
    with chromium() as browser:
        for _ in range(3):
            with opened(browser, report.as_uri()) as page:
                loads.append(busy_until_painted(page))
                page.evaluate("document.getElementById('Split-Training').click()")
                clicks.append(busy_until_painted(page) - loads[-1])
    return median(loads), median(clicks)


def measure(project: Project, attempts: int) -> None:
    tasks = -(-attempts // ((ROUNDS + 2) * REPEATS))
    project.write_tasks(train=tasks, test=tasks)
    project.write("grader.py", "def grade(output, expected):\n    return output.endswith(expected)")
    project.settings |= {"strategy": "evoskill", "rounds": ROUNDS, "repeats": REPEATS}

    def write() -> None:
        try_write_report(project.out, Observer())

    script(project, calls_until_outage=attempts - 100)
    assert project.run(grader="grader.py", price="1,5", concurrency=16).status == "paused"
    resuming, paused = processor_seconds(project.resume), processor_seconds(write)
    script(project, calls_until_outage=attempts)
    made, report = project.resume().spent.attempts, project.out / "report.html"
    finished = processor_seconds(write)
    load, click = in_a_browser(report)
    ledger = (project.out / "ledger.sqlite").stat().st_size
    print(f"{made:,} attempts, in a ledger of {ledger / 1e6:.1f} MB")
    print(f"size            {report.stat().st_size / 1e6:.1f} MB")
    print(f"write, finished {finished:.2f} s")
    print(f"write, paused   {paused:.2f} s, {paused / resuming:.0%} of a {resuming:.2f} s resume")
    print(f"load            {load:.2f} s")
    print(f"switch split    {click:.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--attempts", type=int, default=20_000)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the run")
    arguments = parser.parse_args()
    os.environ["OPENAI_API_KEY"] = "made-up"
    with tempfile.TemporaryDirectory() as scratch, Provider(lambda call: "") as provider:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        with chdir(folder):
            measure(Project(folder, provider), arguments.attempts)


if __name__ == "__main__":
    main()
