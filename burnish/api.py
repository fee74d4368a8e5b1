"""The Python API. Settings have the same names as the flags, with underscores."""

import asyncio
import concurrent.futures
import secrets
import tempfile
import time
from collections.abc import Coroutine
from pathlib import Path
from typing import Any, TypeVar

from burnish.core.config import config_values, merged, resolve
from burnish.core.errors import BadInput
from burnish.core.observer import Observer
from burnish.core.results import AdaptResult, EvalResult, Result, RunResult
from burnish.core.run_folder import stored_settings
from burnish.core.settings import Settings
from burnish.core.study_results import AblateResult, CompareResult, VerifyResult
from burnish.evolver import adapt as adaptation
from burnish.evolver import run as running
from burnish.evolver.result import current_result
from burnish.evolver.studies import ablation, verification
from burnish.evolver.studies import comparison as transfer
from burnish.evolver.studies import score as scoring
from burnish.evolver.studies.grid import NO_SKILL, grid_of, stored_grid
from burnish.terminal.progress import showing_progress

T = TypeVar("T")
PathLike = Path | str


async def arun(
    *, config: PathLike | None = None, progress: bool = True, **settings: Any
) -> RunResult:
    """Evolve a skill and test it. A pause is a result with that `status`, and not an error."""
    resolved = _settings("run", config, settings)
    if resolved.split:
        raise BadInput("`split` is for `eval`. A run trains on `train` and is tested on `test`.")
    with showing_progress(progress) as observer:
        return await _run(resolved, observer)


async def aevaluate(
    *, config: PathLike | None = None, progress: bool = True, **settings: Any
) -> EvalResult:
    """Score a skill on all the tasks, or on one `split`."""
    resolved = _settings("eval", config, settings)
    with showing_progress(progress) as observer:
        return await scoring.evaluate(resolved, observer)


async def acompare(*, progress: bool = True, **settings: Any) -> CompareResult:
    """Compare skills. `skill`, `harness`, `model`, `tasks` and `config` may be lists."""
    grid = grid_of(settings | {"out": folder_for("eval", None, settings.get("out"))})
    with showing_progress(progress) as observer:
        return await transfer.transfer(grid, observer)


async def aablate(
    run: PathLike | None = None,
    *,
    config: PathLike | None = None,
    progress: bool = True,
    **settings: Any,
) -> AblateResult:
    """Leave out each part of a skill, or of a finished run's result, and offer a pruned one."""
    base = config_values(config) if config or not run else {}
    base = merged(ablation.settings_of(Path(run)), base) if run else base
    resolved = resolve(base, settings | {"out": folder_for("ablate", None, settings.get("out"))})
    with showing_progress(progress) as observer:
        return await ablation.ablate(resolved, observer)


async def averify(
    *, write: bool = False, config: PathLike | None = None, progress: bool = True, **settings: Any
) -> VerifyResult:
    """Check a skill against its contract, or `write` one. A regression is a result's `verdict`."""
    resolved = _settings("verify", config, settings)
    with showing_progress(progress) as observer:
        return await (verification.write if write else verification.verify)(resolved, observer)


async def aresume(
    out: PathLike,
    *,
    config: PathLike | None = None,
    regrade: bool = False,
    progress: bool = True,
    **settings: Any,
) -> Result:
    """Go on with a run or an evaluation. `settings` change the stored ones, where that is sound."""
    path = Path(out)
    standing = current_result(path)
    is_changed = regrade or config or any(value is not None for value in settings.values())
    if isinstance(standing, RunResult) and standing.status == "finished" and not is_changed:
        from burnish.report.page import is_report_behind, leave_report

        if is_report_behind(path):
            with showing_progress(progress) as observer:
                leave_report(path, observer)
        return standing
    # Going on without missing attempts, or ending the search, is a choice to make each time.
    stored = stored_settings(path) | {"allow_missing": False, "test_now": False}
    base = merged(stored, config_values(config)) if config else stored
    resolved = resolve(base, settings | {"out": path})
    with showing_progress(progress) as observer:
        if isinstance(standing, AdaptResult):
            return await adaptation.adapt(resolved, observer)
        if isinstance(standing, CompareResult):
            grid = stored_grid(path, settings | {"config": config})
            return await transfer.transfer(grid, observer)
        if isinstance(standing, AblateResult):
            return await ablation.ablate(resolved, observer)
        if isinstance(standing, VerifyResult):
            return await verification.resume(resolved, observer)
        if isinstance(standing, EvalResult):
            return await scoring.evaluate(resolved, observer)
        return await _run(resolved, observer, regrade)


def run(*, config: PathLike | None = None, progress: bool = True, **settings: Any) -> RunResult:
    """`arun`, blocking. It also works inside a running event loop, as in a notebook."""
    return _blocking(arun(config=config, progress=progress, **settings))


def evaluate(
    *, config: PathLike | None = None, progress: bool = True, **settings: Any
) -> EvalResult:
    """`aevaluate`, blocking."""
    return _blocking(aevaluate(config=config, progress=progress, **settings))


def compare(*, progress: bool = True, **settings: Any) -> CompareResult:
    """`acompare`, blocking."""
    return _blocking(acompare(progress=progress, **settings))


def ablate(run: PathLike | None = None, *, progress: bool = True, **settings: Any) -> AblateResult:
    """`aablate`, blocking."""
    return _blocking(aablate(run, progress=progress, **settings))


def verify(*, write: bool = False, progress: bool = True, **settings: Any) -> VerifyResult:
    """`averify`, blocking."""
    return _blocking(averify(write=write, progress=progress, **settings))


def resume(
    out: PathLike,
    *,
    config: PathLike | None = None,
    regrade: bool = False,
    progress: bool = True,
    **settings: Any,
) -> Result:
    """`aresume`, blocking."""
    return _blocking(aresume(out, config=config, regrade=regrade, progress=progress, **settings))


def adapt(**settings: Any) -> AdaptResult:
    with showing_progress(True) as observer:
        return _blocking(adaptation.adapt(resolve({}, settings), observer))


def plan(*, config: PathLike | None = None, **settings: Any) -> str:
    with tempfile.TemporaryDirectory() as scratch, showing_progress(True) as observer:
        resolved = _settings("run", config, settings | {"out": Path(scratch, "run")})
        return _blocking(running.plan(resolved, observer))


def new_folder(kind: str) -> Path:
    name = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    return Path("burnish-runs", name).resolve()


def folder_for(kind: str, config: PathLike | None, out: PathLike | None) -> Path:
    # The file's `out` is meant for the run, and an evaluation must not claim it.
    configured = config_values(config).get("out") if kind == "run" else None
    return Path(out or configured or new_folder(kind)).expanduser()


def _settings(kind: str, config: PathLike | None, given: dict[str, Any]) -> Settings:
    base = config_values(config)
    if given.get("skill") == NO_SKILL:
        base, given = base | {"skill": None}, given | {"skill": None}
    return resolve(base, given | {"out": folder_for(kind, config, given.get("out"))})


async def _run(settings: Settings, observer: Observer, regrade: bool = False) -> RunResult:
    from burnish.report.page import leave_report

    return await running.run(settings, observer, regrade, at_the_end=leave_report)


def _blocking(work: Coroutine[Any, Any, T]) -> T:
    """Run on a loop of its own in another thread, since this thread may have one running."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def drive() -> T:
        with asyncio.Runner(loop_factory=lambda: loop):
            return loop.run_until_complete(task)

    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        outcome = thread.submit(drive)
        try:
            # In slices, because Windows delivers Ctrl-C only between waits.
            while not concurrent.futures.wait([outcome], timeout=0.2).done:
                pass
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)
            raise
        return outcome.result()
