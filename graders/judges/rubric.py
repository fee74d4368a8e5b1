"""The `rubric` grader: a model says whether each expectation is met, and code does the counting."""

import json
from collections import Counter
from dataclasses import replace

from pydantic import ValidationError

from burnish.agents.runtime import TaskRuntime
from burnish.agents.solvers.base import BEHAVIOUR_FIELDS
from burnish.core.errors import Unavailable
from burnish.core.records import Attempt, Grade, Message, Task
from burnish.core.settings import Settings
from burnish.core.text import as_text, clip, digest, one_line
from burnish.graders.base import Grader
from burnish.graders.builtin.structured import json_in
from burnish.graders.judges.expectations import NEEDED, Finding, Grading, listed_in
from burnish.models.base import Request
from burnish.models.metered import AttemptUsage
from burnish.skills import prompt

LONGEST_PART = 20_000  # characters of the reply, of the conversation, or of one file
MAX_FILES = 10


class Rubric(Grader):
    stored_name = "Rubric"  # stored data: part of the key
    needs_judge = True

    def __init__(self, shared: list[str], settings: Settings) -> None:
        self._shared = shared
        self._repeats = settings.judge_repeats
        self._timeout = settings.grader_timeout
        judge = settings.judge_role.model_dump(include=BEHAVIOUR_FIELDS)
        self.key = digest(self.stored_name, 1, shared, judge, self._repeats)

    def expectations(self, task: Task) -> list[str]:
        listed = self._shared + listed_in(task)
        has_answer = as_text(task.expected).strip()
        return listed or ([prompt("judge/agrees")] if has_answer else [])

    def lacks(self, task: Task) -> str | None:
        return None if self.expectations(task) else f"{NEEDED}, unless --grader is rubric:TEXT"

    async def grade(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        expectations, attempt_usage = self.expectations(task), AttemptUsage()
        # As JSON, so that nothing in the work can close its own quotation.
        case = json.dumps(_case(task, attempt, runtime), ensure_ascii=False, indent=1)
        asked = prompt("judge/case", case=case, expectations=expectations)
        request = Request(prompt("judge/model"), [Message(role="user", text=asked)], shared=0)
        votes = []
        for _ in range(self._repeats):
            vote = await self._vote(request, expectations, attempt_usage)
            if isinstance(vote, str):
                return Grade(score=0, error=vote, usd=attempt_usage.usd)
            votes.append(vote)
        each = list(zip(*votes, strict=True))
        told = {"usd": attempt_usage.usd} | (
            {"agreement": _agreement(each)} if self._repeats > 1 else {}
        )
        return Grading(expectations=list(map(_majority, each))).grade.model_copy(update=told)

    async def _vote(
        self, request: Request, texts: list[str], attempt_usage: AttemptUsage
    ) -> list[Finding] | str:
        """Findings, or why there are none after a second try."""
        judge = replace(self.judge, attempt_usage=attempt_usage)
        for _ in range(2):
            reply = await judge.complete(request, self._timeout)
            if reply.ending == "timed out":
                raise Unavailable(
                    f"the judge did not answer in {self._timeout:g} s (--grader-timeout)"
                )
            try:
                found = zip(texts, json_in(reply.text)["findings"], strict=True)
                return [Finding(**finding | {"text": text}) for text, finding in found]
            except (ValidationError, ValueError, LookupError, TypeError):
                continue
        return f"the judge gave no findings ({reply.ending}): {one_line(reply.text)!r}"


def _case(task: Task, attempt: Attempt, runtime: TaskRuntime) -> dict[str, object]:
    made = sorted(runtime.load(attempt.files).items() - runtime.load(task.files).items())
    spoken = [f"{m.role}: {m.text}" for m in attempt.messages if m.role in ("user", "assistant")]
    case = {
        "task": clip(task.input, LONGEST_PART),
        "reference": clip(as_text(task.expected), LONGEST_PART),
        "conversation": clip("\n".join(spoken), LONGEST_PART) if task.scenario else "",
        "reply": clip(attempt.output, LONGEST_PART),
        "files": {path: _readable(file.data) for path, file in made[:MAX_FILES]},
    }
    return {name: part for name, part in case.items() if part or name == "reply"}


def _readable(data: bytes) -> str:
    return "[not text]" if b"\0" in data else clip(data.decode(errors="replace"), LONGEST_PART)


def _majority(votes: tuple[Finding, ...]) -> Finding:
    passed = 2 * sum(vote.passed for vote in votes) > len(votes)
    return next(vote for vote in votes if vote.passed == passed)


def _agreement(each: list[tuple[Finding, ...]]) -> float:
    """The chance that two of its votes on one expectation are the same."""
    counts = [Counter(vote.passed for vote in votes).values() for votes in each]
    pairs = len(each) * len(each[0]) * (len(each[0]) - 1)
    return sum(n * (n - 1) for count in counts for n in count) / pairs
