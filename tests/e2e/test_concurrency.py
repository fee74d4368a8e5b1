"""What is under way at once, and in which order, through a real client."""

import itertools
import threading
import time

from burnish.agents.solvers.chat import ChatSolver
from burnish.models import endpoint, pacing
from testkit.project import SKILL, solve, task_text, wait_for
from testkit.provider import Fail


class Crowd:
    """A solver that notes the most calls that were ever inside it."""

    def __init__(self, respond):
        self.respond, self.inside, self.most = respond, 0, 0
        self._lock = threading.Lock()

    def __call__(self, call):
        self._count(+1)
        try:
            return self.respond(call)
        finally:
            self._count(-1)

    def _count(self, change):
        with self._lock:
            self.inside += change
            self.most = max(self.most, self.inside)


def test_with_no_setting_each_answer_lets_more_calls_in(project, monkeypatch):
    turns, first_wave, second_wave = itertools.count(), threading.Barrier(16), threading.Barrier(20)

    def waiting_for_a_crowd(call):
        (first_wave if next(turns) < 16 else second_wave).wait(60)
        return solve(call)

    # However their speeds compare, which would otherwise decide it.
    monkeypatch.setattr(pacing, "_smoothed", lambda mean, value: 0)
    project.solve = waiting_for_a_crowd
    assert project.evaluate(concurrency=None).missing == 0


def test_an_outage_is_not_met_with_more_calls(project):
    project.write_tasks(train=300)
    project.solve = lambda call: Fail(503)
    assert project.evaluate(concurrency=None, patience=1).status == "paused"
    assert len({call.last for call in project.solver_calls}) <= 2 * 16


def test_a_refusal_holds_back_calls_that_were_not_refused(project):
    arrived = []

    def limited(call):
        arrived.append(time.monotonic())
        return Fail(429, headers={"retry-after": "2"}) if len(arrived) == 11 else solve(call)

    project.solve = limited
    assert project.evaluate(patience=60, concurrency=1).missing == 0
    assert arrived[-1] - arrived[11] > 1.5  # 25 more calls, at 9 a second and rising


def test_a_long_skill_is_sent_alone_first_so_that_the_rest_find_it_cached(project, monkeypatch):
    monkeypatch.setattr(endpoint, "MAX_CACHE_WAIT", 600)
    project.write("colours/SKILL.md", SKILL + "Look closely. " * 400)
    turns, concurrent_calls = itertools.count(), []

    def lingering(call):
        if next(turns):
            wait_for(lambda: crowd.most == 4)
        else:
            time.sleep(0.3)  # the chance for others to arrive
            concurrent_calls.append(crowd.most)
        return solve(call)

    project.solve = crowd = Crowd(lingering)
    assert project.evaluate().missing == 0 and concurrent_calls == [1]


GRADER = """
import pathlib, time

def grade(output, expected):
    while not pathlib.Path("go").exists():
        time.sleep(0.01)
    return output == expected
"""


def test_the_next_attempt_is_made_while_the_last_is_graded_and_no_more(project):
    turns, seen = itertools.count(), []

    def release():
        time.sleep(0.3)  # the chance for a third attempt to begin
        seen.append(len(project.solver_calls))
        project.write("go", "")

    def second_frees_the_grader(call):
        if next(turns) == 1:
            threading.Thread(target=release).start()
        return solve(call)

    project.solve = second_frees_the_grader
    result = project.evaluate(grader=project.write("grader.py", GRADER).name, concurrency=1)
    assert (result.score, result.causes, seen) == (0.25, {}, [2])


def test_later_rounds_begin_with_the_tasks_that_took_longest(project, monkeypatch):
    attempt = ChatSolver.attempt

    async def taking_its_number_in_seconds(solver, candidate, task):
        made = await attempt(solver, candidate, task)
        return made.model_copy(update={"seconds": int(task.id.partition("-")[2])})

    monkeypatch.setattr(ChatSolver, "attempt", taking_its_number_in_seconds)
    project.run(concurrency=1, strategy="evoskill")
    asked, longest_first = [c.last for c in project.solver_calls], range(11, -1, -1)
    assert asked[12:24] == [task_text("train", number) for number in longest_first] != asked[:12]
