"""Inspect's side: one task, loaded once, whose samples are run one at a time. See serving.py."""

import asyncio
import copy
import hashlib
import json
import math
import os
import random
import sys
import tempfile
from contextvars import ContextVar
from pathlib import Path
from typing import Any
from unittest.mock import patch

import anyio
import inspect_ai
from inspect_ai._eval.loader import create_file_tasks, load_file_tasks
from inspect_ai._util.entrypoints import ensure_entry_points
from inspect_ai._util.registry import registry_add, registry_find, registry_info
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig, get_model, modelapi
from inspect_ai.model._providers.openai_compatible import OpenAICompatibleAPI
from inspect_ai.scorer import Score, Scorer, Target, scorer, value_to_float
from inspect_ai.solver import Generate, Solver, TaskState, solver

from burnish.core.errors import Unavailable
from burnish.core.retry import with_retries
from burnish.graders.user.worker import is_outage

Reply = dict[str, Any]

SCRATCH, PATIENCE = os.environ["BURNISH_SCRATCH"], float(os.environ["BURNISH_PATIENCE"])
SOLVER, USER = "burnish/burnish-solver", "burnish/burnish-user"
WORDS = {"C", "P", "I", "N", "yes", "no", "true", "false"}  # that Inspect can turn into numbers
is_scoring = ContextVar("is_scoring", default=False)


class ThroughGateway(OpenAICompatibleAPI):
    """Stands in for every provider. Any model but the task's main one is played by the judge."""

    def __init__(self, model_name: str, config: GenerateConfig, **ignored: Any) -> None:
        self._role = {SOLVER: "solver", USER: "user"}.get(f"burnish/{model_name}", "judge")
        name = model_name if self._role == "judge" else "burnish"
        address = f"{os.environ['BURNISH_GATEWAY']}/{self._role}/v1"
        # Strict schemas would refuse a tool with an optional parameter.
        options: dict[str, Any] = {"strict_tools": False, "stream": False, "client_timeout": 86400}
        super().__init__(name, address, "unused", config, service="burnish", **options)
        self._loop: object = None
        self._judge = None if self._role == "judge" else ThroughGateway("burnish", config)

    async def generate(self, *arguments: Any, **named: Any) -> Any:
        if self._judge and is_scoring.get():
            return await self._judge.generate(*arguments, **named)
        if self._loop is not (loop := asyncio.get_running_loop()):  # each sample has its own
            self._loop, self.http_client = loop, self._create_http_client()
            self.initialize()
        return await super().generate(*arguments, **named)

    def should_retry(self, ex: BaseException) -> bool:
        return False  # the gateway has

    async def count_text_tokens(self, text: str) -> int:
        return len(text) // 4 + 1  # Inspect's own count downloads a vocabulary


class Seeded(random.Random):
    def __init__(self, x: Any = None) -> None:
        super().__init__(0 if x is None else x)


class Driver:
    def __init__(self, file: str, name: str) -> None:
        os.environ["INSPECT_EVAL_MODEL"] = SOLVER
        os.environ["INSPECT_TRACE_FILE"] = str(Path(SCRATCH, "trace.log"))
        ours = modelapi("burnish")(ThroughGateway)
        ensure_entry_points()
        for info in map(registry_info, registry_find(lambda info: info.type == "modelapi")):
            if info.name != "burnish":
                registry_add(lambda **given: ours(**given), info)  # each is tagged with its name

        sys.path.append(str(Path(file).parent))
        random.seed(0)
        with patch("random.Random", Seeded):  # every process must shuffle the data alike
            load_file_tasks(Path(file))
            (self._task,) = create_file_tasks(Path(file), [name])
        random.seed()
        self._samples = [
            sample.model_copy(update={"id": number if sample.id is None else sample.id})
            for number, sample in enumerate(self._task.dataset, 1)
        ]
        self._by_id = {str(sample.id): sample for sample in self._samples}

    def describe(self) -> Reply:
        task = self._task
        scorers = [registry_info(each) for each in task.scorer or []]
        metrics = scorers[0].metadata.get("metrics") if scorers else None
        return {
            "samples": [_described(sample, task) for sample in self._samples],
            "scorers": [info.name.rpartition("/")[2] for info in scorers],
            "has_parts": any(isinstance(each, dict) for each in [metrics, *(metrics or [])]),
            "names_models": bool(task.model or task.model_roles),
            "epochs": task.epochs or 1,
            "data": task.dataset.location,
            "unsupported": [
                name for name in ("sample_source", "early_stopping") if getattr(task, name)
            ],
        }

    def attempt(self, name: str, content: str, timeout: float, grader_timeout: float) -> Reply:
        sample = self._by_id.get(name)
        if sample is None or _content(sample) != content:
            return {"refusal": "the sample differs from one load to the next. Fix its data."}
        seen: Reply = {}
        task, setup = copy.copy(self._task), self._task.setup or []
        task.dataset = MemoryDataset([copy.deepcopy(sample)])
        task.model, task.epochs, task.epochs_reducer, task.headline_metric = None, 1, None, None
        task.setup = [_beginning(seen), *(setup if isinstance(setup, list) else [setup])]
        task.scorer = [_judged(task.scorer[0], seen, grader_timeout)] if task.scorer else None
        task.metrics = None
        try:
            log = _run(task, min(task.time_limit or math.inf, timeout))
        except Exception as error:
            if seen:
                raise
            return {"unstarted": f"Inspect could not start the sample: {error}"}
        done = log.samples[0] if log.samples else None
        problem = (done and done.error) or log.error
        if not (began := seen.pop("began", False)) or done is None:
            why = f"Inspect could not run the sample: {problem and problem.message}"
            return {"outage" if began else "unstarted": why}
        cause = problem and f"crashed: {problem.message}"
        if done.limit:
            cause = "timed out" if done.limit.type == "time" else f"hit its {done.limit.type} limit"
        return seen | {"output": done.output.completion, "cause": cause}


def _run(task: inspect_ai.Task, timeout: float) -> EvalLog:
    with tempfile.TemporaryDirectory(dir=SCRATCH, ignore_cleanup_errors=True) as folder:
        os.environ["INSPECT_CACHE_DIR"] = folder  # a cached reply would be another skill's
        (log,) = inspect_ai.eval(
            task,
            model=SOLVER,
            model_roles={"user": get_model(USER), "grader": get_model("burnish/burnish")},
            time_limit=math.ceil(timeout),
            fail_on_error=False,
            score_on_error=True,
            display="none",
            log_dir=folder,
            log_realtime=False,
            ctl_server=False,
        )
        log.samples = list(log.samples or [])  # before their file goes
        return log


def _beginning(seen: Reply) -> Solver:
    """A failure before this step is the sandbox's."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        seen["began"] = True
        return state

    return solver(name="begin")(lambda: solve)()


def _judged(own: Scorer, seen: Reply, timeout: float) -> Scorer:
    async def once(state: TaskState, target: Target) -> Score | None:
        try:
            with anyio.fail_after(timeout):
                return await own(state, target)
        except Exception as error:
            if not is_outage(error):
                raise
            seen["outage"] = f"its scorer met an outage: {_cause(error)}"
            raise Unavailable(seen["outage"]) from None

    async def score(state: TaskState, target: Target) -> Score | None:
        token = is_scoring.set(True)
        seen["grade"], seen["late"] = {"score": 0, "error": "it ran out of time"}, True
        try:
            for _ in range(2):
                try:
                    given = await with_retries(lambda: once(state, target), PATIENCE)
                    seen.pop("outage", None)
                    seen["grade"], seen["late"] = _as_grade(given), False
                    return given
                except Unavailable:
                    seen["late"] = False
                    break
                except Exception as error:
                    seen.pop("outage", None)
                    seen["late"] = isinstance(error, TimeoutError)
                    seen["grade"]["error"] = "it ran out of time" if seen["late"] else _cause(error)
            return None
        finally:
            is_scoring.reset(token)

    return scorer(metrics=[], name="judged")(lambda: score)()


def _cause(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error)[:300]}"


def _as_grade(given: Score | None) -> Reply:
    if given is None:
        raise ValueError("it gave no score")
    value: Any = next(iter(given.value.values())) if isinstance(given.value, dict) else given.value
    is_word = isinstance(value, str) and bool({value, value.lower()} & WORDS)
    number = value_to_float()(value) if is_word else float(value)
    if not math.isfinite(number):
        raise ValueError(f"it gave no score. {given.explanation or ''}")
    return {"score": number, "feedback": f"Scored {given.value}. {given.explanation or ''}".strip()}


def _content(sample: Sample) -> str:
    """A message's id is drawn afresh on each load."""
    ids = {} if isinstance(sample.input, str) else {"input": {"__all__": {"id"}}}
    fields = sample.model_dump(exclude={"sandbox": True, "files": True, **ids}, warnings=False)
    return _digest(fields)


def _digest(fields: object) -> str:
    text = json.dumps(fields, default=lambda value: type(value).__name__)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _described(sample: Sample, task: inspect_ai.Task) -> Reply:
    messages = [] if isinstance(sample.input, str) else sample.input
    text = "\n\n".join(f"{m.role}: {m.text}" if len(messages) > 1 else m.text for m in messages)
    more = [f"\n{chr(ord('A') + n)}) {each}" for n, each in enumerate(sample.choices or [])]
    parts = [part for m in messages if not isinstance(m.content, str) for part in m.content]
    attached = [part.model_dump() for part in parts if part.type != "text"]
    # The same words about other files are another task.
    if attached or sample.files or sample.setup:
        more.append(f"\n[attachments {_digest([attached, sample.files, sample.setup])[:8]}]")
    sandbox, group = task.sandbox or sample.sandbox, (sample.metadata or {}).get("group")
    return {
        "id": str(sample.id),
        "input": (sample.input if isinstance(sample.input, str) else text) + "".join(more),
        "expected": sample.target or None,
        "group": None if group is None else str(group),
        "columns": {"content": _content(sample), "sandbox": sandbox and sandbox.type},
    }
