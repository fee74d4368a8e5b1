"""What a run is about to do and cost, told before anything is spent."""

from burnish.agents.solvers.base import Solver
from burnish.core.records import Task
from burnish.core.stats import detectable_gain
from burnish.core.text import dollars
from burnish.evolver.context.context import Job
from burnish.evolver.edit.editors.base import Editor


def run_plan(job: Job, solver: Solver, editor: Editor) -> str:
    settings, repeats = job.settings, job.settings.run_repeats
    train, val = job.inputs.split("train"), job.inputs.split("val")
    test = [] if settings.no_holdout else job.inputs.split("test")
    strategy = settings.strategy_kind
    searching, testing = settings.rounds * repeats * strategy.passes, 2 * repeats
    tasks, searches = f"{len(train)} train, {len(test)} test", job.searches()
    if settings.folds:
        tasks = f"{len(train)} in {settings.folds} folds: a search without each, then one on all"
        train, test = train * settings.folds, train
    rounds = settings.rounds * len(searches)

    cost = _solver_cost(job, solver, train * searching + test * testing)
    if editor.typical_cost:
        cost += (
            f"; roughly {dollars(editor.typical_cost * rounds * strategy.turns)} for the evolver"
        )
    attempts = len(train) * searching + len(test) * testing + (0 if test else len(train) * repeats)
    trials = rounds * strategy.turns * settings.trial_attempts if editor.can_answer else 0
    unused = "" if strategy.uses_validation else f" (which {settings.strategy} does not use)"
    return _table(
        Tasks=tasks + (f", {len(val)} val{unused}" if val else ""),
        Solver=_solver(job),
        Evolver=editor.description,
        Attempts=f"{'up to' if strategy.keeps_every_edit else 'roughly'} {attempts}: "
        f"{rounds} rounds of {settings.strategy}, "
        f"then {'the start and the result on the test' if test else 'no test'}; {repeats} per task"
        + (f"; and {trials} for the evolver's trials" if trials else ""),
        Cost=cost + _caps(job),
        Power=_power(test),
    )


def eval_plan(job: Job, solver: Solver, tasks: list[Task], repeats: int) -> str:
    return _table(
        Solver=_solver(job),
        Attempts=f"{len(tasks) * repeats}: {len(tasks)} tasks, {repeats} per task",
        Cost=_solver_cost(job, solver, tasks * repeats) + _caps(job),
    )


def study_plan(job: Job, solver: Solver, attempts: list[Task], steps: str) -> str:
    cost = _solver_cost(job, solver, attempts) + _caps(job)
    return _table(Solver=_solver(job), Attempts=f"about {len(attempts)}: {steps}", Cost=cost)


def _table(**rows: str) -> str:
    return "Plan\n" + "\n".join(f"  {name:<9} {text}" for name, text in rows.items())


def _solver(job: Job) -> str:
    settings = job.settings
    how = {"chat": "", "agent": " with bash", "harness": f" through {settings.entry_point}"}
    opened = f"; given {', '.join(settings.opened)}" if settings.opened else ""
    solver = f"{settings.roles.solver.model}{how.get(settings.solver, f' in {settings.solver}')}"
    return f"{solver}, graded by {settings.grader_name}{opened}"


def _solver_cost(job: Job, solver: Solver, attempts: list[Task]) -> str:
    if "solver" in job.settings.on_subscription:
        return "not metered for the solver, which uses your subscription; --max-attempts limits it"
    if not job.prices["solver"].known:
        return "unknown for the solver: give --price IN,OUT to meter it"
    least = sum(solver.least_cost(job.start, task) for task in attempts)
    most = sum(solver.worst_call(job.start, task) for task in attempts)
    if not most:
        return "$0.00 for the solver"
    if not solver.makes_one_call:
        return (
            f"about {dollars(least)} if each attempt makes one short call, and it may make "
            f"{job.settings.attempt_calls}; the first attempts will tell"
        )
    return (
        f"an estimated {dollars(least)} (short replies) to {dollars(most)} (at the token limit) "
        "for the solver, more if the skill grows"
    )


def _caps(job: Job) -> str:
    budget, attempts = job.settings.budget, job.settings.max_attempts
    caps = [dollars(budget)] if budget is not None else []
    caps += [f"{attempts} attempts"] if attempts else []
    if caps:
        return f"; capped at {' and '.join(caps)}"
    is_free = all(price.flat == (0, 0) for price in job.prices.values())
    return "" if is_free else "; no cap (set --budget)"


def _power(test: list[Task]) -> str:
    if not test:
        return "none: with --no-holdout nothing can show that the result is better"
    gain = detectable_gain(len({task.unit for task in test}))
    if gain is None:
        return "none: the test split is too small to show anything"
    return f"the smallest gain that this test can reliably detect is about {100 * gain:.0f} points"
