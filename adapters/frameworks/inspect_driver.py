"""The driver for Inspect, which runs a task's own solver and scorer. See serving.py."""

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

SCRATCH = os.environ["BURNISH_SCRATCH"]
PATIENCE = float(os.environ["BURNISH_PATIENCE"])
SOLVER = "burnish/burnish-solver"
USER = "burnish/burnish-user"
# The scores that Inspect can turn into numbers.
SCORE_WORDS = {"C", "P", "I", "N", "yes", "no", "true", "false"}
is_scoring = ContextVar("is_scoring", default=False)


class GatewayModelApi(OpenAICompatibleAPI):
    """The model API that replaces every provider, and calls the gateway.

    The judge stands in for any model but the solver and the user, and for those too while scoring.
    """

    def __init__(self, model_name: str, config: GenerateConfig, **ignored: Any) -> None:
        self._role = {SOLVER: "solver", USER: "user"}.get(f"burnish/{model_name}", "judge")
        name = model_name if self._role == "judge" else "burnish"
        address = f"{os.environ['BURNISH_GATEWAY']}/{self._role}/v1"
        # Strict schemas would refuse a tool with an optional parameter.
        options: dict[str, Any] = {"strict_tools": False, "stream": False, "client_timeout": 86400}
        super().__init__(name, address, "unused", config, service="burnish", **options)
        self._loop: object = None
        self._judge = None if self._role == "judge" else GatewayModelApi("burnish", config)

    async def generate(self, *arguments: Any, **named: Any) -> Any:
        if self._judge and is_scoring.get():
            return await self._judge.generate(*arguments, **named)
        loop = asyncio.get_running_loop()
        if self._loop is not loop:  # each sample has its own event loop
            self.http_client = self._create_http_client()
            self._loop = loop
            self.initialize()
        return await super().generate(*arguments, **named)

    def should_retry(self, ex: BaseException) -> bool:
        return False  # the gateway has already retried

    async def count_text_tokens(self, text: str) -> int:
        return len(text) // 4 + 1  # Inspect's own count downloads a vocabulary


class SeededRandom(random.Random):
    """A generator whose default seed is 0."""

    def __init__(self, x: Any = None) -> None:
        super().__init__(0 if x is None else x)


class InspectDriver:
    """One Inspect task, loaded once, whose samples are run one at a time."""

    def __init__(self, file: str, name: str) -> None:
        os.environ["INSPECT_EVAL_MODEL"] = SOLVER
        os.environ["INSPECT_TRACE_FILE"] = str(Path(SCRATCH, "trace.log"))
        gateway_api = modelapi("burnish")(GatewayModelApi)
        ensure_entry_points()
        for info in map(registry_info, registry_find(lambda info: info.type == "modelapi")):
            if info.name != "burnish":
                registry_add(
                    lambda **options: gateway_api(**options), info
                )  # each is tagged with its name

        sys.path.append(str(Path(file).parent))
        random.seed(0)
        with patch("random.Random", SeededRandom):  # every process must shuffle the data alike
            load_file_tasks(Path(file))
            (self._task,) = create_file_tasks(Path(file), [name])
        random.seed()
        self._samples = [
            sample.model_copy(update={"id": number if sample.id is None else sample.id})
            for number, sample in enumerate(self._task.dataset, 1)
        ]
        self._by_id = {str(sample.id): sample for sample in self._samples}

    def describe(self) -> Reply:
        """Return the task's samples, and the facts that the format checks or warns about."""
        task = self._task
        scorers = [registry_info(each) for each in task.scorer or []]
        metrics = scorers[0].metadata.get("metrics") if scorers else None
        return {
            "samples": [_task_fields(sample, task) for sample in self._samples],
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
        """Run and score one sample. solver.py describes the reply."""
        sample = self._by_id.get(name)
        if sample is None or _content_digest(sample) != content:
            return {"refusal": "the sample differs from one load to the next. Fix its data."}
        progress: Reply = {}  # filled in by the two steps added below
        task = copy.copy(self._task)
        setup = self._task.setup or []
        task.dataset = MemoryDataset([copy.deepcopy(sample)])
        task.model = None
        task.epochs = 1
        task.epochs_reducer = None
        task.headline_metric = None
        task.setup = [_start_marker(progress), *(setup if isinstance(setup, list) else [setup])]
        task.scorer = (
            [_guarded_scorer(task.scorer[0], progress, grader_timeout)] if task.scorer else None
        )
        task.metrics = None
        try:
            log = _run(task, min(task.time_limit or math.inf, timeout))
        except Exception as error:
            if progress:
                raise
            return {"unstarted": f"Inspect could not start the sample: {error}"}
        result = log.samples[0] if log.samples else None
        problem = result.error if result and result.error else log.error
        began = progress.pop("began", False)
        if not began or result is None:
            reason = f"Inspect could not run the sample: {problem.message if problem else None}"
            return {"outage" if began else "unstarted": reason}
        cause = f"crashed: {problem.message}" if problem else None
        if result.limit:
            cause = (
                "timed out" if result.limit.type == "time" else f"hit its {result.limit.type} limit"
            )
        return progress | {"output": result.output.completion, "cause": cause}


def _run(task: inspect_ai.Task, timeout: float) -> EvalLog:
    """Evaluate the task, leaving no log or cache behind."""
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


def _start_marker(progress: Reply) -> Solver:
    """Return a first step that records that it ran. A failure before it is the sandbox's."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        progress["began"] = True
        return state

    return solver(name="begin")(lambda: solve)()


def _guarded_scorer(task_scorer: Scorer, progress: Reply, timeout: float) -> Scorer:
    """Wrap the task's scorer with a deadline, a second try, and retries through an outage.

    The wrapper records `grade`, `late` and `outage` in `progress`.
    """

    async def once(state: TaskState, target: Target) -> Score | None:
        try:
            with anyio.fail_after(timeout):
                return await task_scorer(state, target)
        except Exception as error:
            if not is_outage(error):
                raise
            progress["outage"] = f"its scorer met an outage: {_cause(error)}"
            raise Unavailable(progress["outage"]) from None

    async def score(state: TaskState, target: Target) -> Score | None:
        token = is_scoring.set(True)
        # These stand if Inspect cancels the scorer.
        progress["grade"] = {"score": 0, "error": "it ran out of time"}
        progress["late"] = True
        try:
            for _ in range(2):
                try:
                    result = await with_retries(lambda: once(state, target), PATIENCE)
                    progress.pop("outage", None)
                    progress["grade"] = _as_grade(result)
                    progress["late"] = False
                    return result
                except Unavailable:
                    progress["late"] = False
                    break
                except Exception as error:
                    progress.pop("outage", None)
                    progress["late"] = isinstance(error, TimeoutError)
                    progress["grade"]["error"] = (
                        "it ran out of time" if progress["late"] else _cause(error)
                    )
            return None
        finally:
            is_scoring.reset(token)

    return scorer(metrics=[], name="judged")(lambda: score)()


def _cause(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error)[:300]}"


def _as_grade(score: Score | None) -> Reply:
    """Convert Inspect's score to the fields of a grade. Of several values, the first counts."""
    if score is None:
        raise ValueError("it gave no score")
    value: Any = next(iter(score.value.values())) if isinstance(score.value, dict) else score.value
    is_word = isinstance(value, str) and bool({value, value.lower()} & SCORE_WORDS)
    number = value_to_float()(value) if is_word else float(value)
    if not math.isfinite(number):
        raise ValueError(f"it gave no score. {score.explanation or ''}")
    return {"score": number, "feedback": f"Scored {score.value}. {score.explanation or ''}".strip()}


def _content_digest(sample: Sample) -> str:
    """Return a digest of the sample, less the messages' ids, which are new on each load."""
    ids = {} if isinstance(sample.input, str) else {"input": {"__all__": {"id"}}}
    fields = sample.model_dump(exclude={"sandbox": True, "files": True, **ids}, warnings=False)
    return _digest(fields)


def _digest(fields: object) -> str:
    text = json.dumps(fields, default=lambda value: type(value).__name__)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _task_fields(sample: Sample, task: inspect_ai.Task) -> Reply:
    """Return the sample as the fields of a Burnish task."""
    messages = [] if isinstance(sample.input, str) else sample.input
    text = "\n\n".join(f"{m.role}: {m.text}" if len(messages) > 1 else m.text for m in messages)
    extras = [f"\n{chr(ord('A') + n)}) {each}" for n, each in enumerate(sample.choices or [])]
    parts = [part for m in messages if not isinstance(m.content, str) for part in m.content]
    attached = [part.model_dump() for part in parts if part.type != "text"]
    # The same words about other files are another task.
    if attached or sample.files or sample.setup:
        extras.append(f"\n[attachments {_digest([attached, sample.files, sample.setup])[:8]}]")
    sandbox = task.sandbox or sample.sandbox
    group = (sample.metadata or {}).get("group")
    return {
        "id": str(sample.id),
        "input": (sample.input if isinstance(sample.input, str) else text) + "".join(extras),
        "expected": sample.target or None,
        "group": None if group is None else str(group),
        "columns": {
            "content": _content_digest(sample),
            "sandbox": sandbox.type if sandbox else None,
        },
    }


DRIVER = InspectDriver
