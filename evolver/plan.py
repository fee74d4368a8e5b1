"""The plan: what a command is about to do and cost, shown before anything is spent."""

from burnish.agents.solvers.base import Solver
from burnish.core.candidates import Candidate
from burnish.core.power import ASSUMED_NOISE, detectable_gain, units_to_show_no_loss
from burnish.core.prompt_file import prompt_in
from burnish.core.records import Task
from burnish.core.roles import SHORT_REPLY_TOKENS, Role
from burnish.core.settings import Settings
from burnish.core.text import as_text, counted, dollars
from burnish.evolver.context.context import RunContext
from burnish.evolver.context.problem import Problem
from burnish.evolver.edit.editors.base import Editor
from burnish.evolver.evaluate.forecast import HEAVY, LIGHT, OPENING_ATTEMPTS, time_range

MORE_REPEATS = 10  # the plan says what so many attempts at each test task would buy
SHORT_ANSWER = 100  # characters


def run_plan(context: RunContext, problem: Problem, solver: Solver, editor: Editor) -> str:
    """Describe a run: its tasks, solver, evolver, attempts, cost and statistical power."""
    settings = context.settings
    strategy = settings.strategy_kind
    repeats = settings.run_repeats
    train = problem.inputs.split("train")
    validation = problem.inputs.split("val")
    test = [] if settings.no_holdout else problem.inputs.split("test")

    tasks = f"{len(train)} train, {len(test)} test"
    if settings.folds:
        tasks = f"{len(train)} in {settings.folds} folds: a search without each, then one on all"
        test = train
    if validation:
        unused = "" if strategy.uses_validation else f" (which {settings.strategy} does not use)"
        tasks += f", {len(validation)} val{unused}"

    rounds = settings.rounds * (len(problem.inputs.folds) + 1)
    planned = planned_attempts(settings, problem)
    cost = _solver_cost(context, solver, problem.start, planned)
    if settings.baseline_role:
        cost += ", before the baseline model's own price"
    if editor.typical_cost:
        edits = dollars(editor.typical_cost * rounds * strategy.turns)
        cost += f"; roughly {edits} for the evolver"

    attempts = (
        f"{'up to' if strategy.keeps_every_edit else 'roughly'} {len(planned)}: "
        f"{counted(rounds, 'round')} of {settings.strategy}, "
        f"then {'the start and the result on the test' if test else 'no test'}; {repeats} per task"
    )
    if settings.holdout_repeats != repeats:
        attempts += f", and {settings.holdout_repeats} in the test"
    trials = settings.max_trial_attempts(len(train))
    if trials and settings.evolver_kind.follows_briefs:
        attempts += f"; and up to {rounds * strategy.turns * trials} for the evolver's trials"
        attempts += ", as the cap allows" if settings.max_attempts else ""
    return _table(
        Tasks=tasks,
        Solver=_describe_solver(settings),
        Prompt=_describe_plain_prompt(problem.start, solver),
        Replies=_describe_spare_room(context.models.roles["solver"], solver, train),
        Evolver=editor.description,
        Goal=_describe_goal(settings),
        Images=_describe_unbuilt(context.runtime.sandboxes.unbuilt),
        Attempts=attempts,
        Cost=cost + _describe_caps(context),
        Cap=_describe_shortfall(settings, len(planned)),
        Time=_describe_time(settings, planned),
        Power=_describe_power(test, settings),
    )


def planned_attempts(settings: Settings, problem: Problem) -> list[Task]:
    """Return each task once for every attempt that a run expects to make at it."""
    train = problem.inputs.split("train")
    test = [] if settings.no_holdout else problem.inputs.split("test")
    if settings.folds:  # each task is in every search but its own fold's
        train, test = train * settings.folds, train
    strategy = settings.strategy_kind
    scores_the_last_edit = not (test and strategy.keeps_every_edit)
    passes = settings.rounds * strategy.passes + bool(settings.guard) + scores_the_last_edit
    return train * (passes * settings.run_repeats) + test * (2 * settings.holdout_repeats)


def eval_plan(
    context: RunContext, solver: Solver, start: Candidate, tasks: list[Task], repeats: int
) -> str:
    """Describe an `eval` of one skill."""
    return _table(
        Solver=_describe_solver(context.settings),
        Attempts=f"{len(tasks) * repeats}: {counted(len(tasks), 'task')}, {repeats} per task",
        Cost=_solver_cost(context, solver, start, tasks * repeats) + _describe_caps(context),
        Time=_describe_time(context.settings, tasks * repeats),
    )


def study_plan(
    context: RunContext, solver: Solver, start: Candidate, attempts: list[Task], steps: str
) -> str:
    """Describe a study. `attempts` holds a task once for each attempt at it."""
    return _table(
        Solver=_describe_solver(context.settings),
        Attempts=f"about {len(attempts)}: {steps}",
        Cost=_solver_cost(context, solver, start, attempts) + _describe_caps(context),
        Time=_describe_time(context.settings, attempts),
    )


def _table(**rows: str) -> str:
    return "Plan\n" + "\n".join(f"  {name:<9} {text}" for name, text in rows.items() if text)


def _describe_solver(settings: Settings) -> str:
    how = settings.solver_kind.in_plan.format(entry_point=settings.entry_point)
    opened = f"; given {', '.join(settings.opened)}" if settings.opened else ""
    return f"{settings.roles.solver.model}{how}, graded by {settings.grader_name}{opened}"


def _describe_plain_prompt(start: Candidate, solver: Solver) -> str:
    prompt = prompt_in(start.files)
    if not prompt or prompt.is_list or not solver.takes_turns:
        return ""
    return (
        "stays one message. For a small model, give a JSON or YAML list of messages instead, "
        "so that examples can be added as chat turns"
    )


def _describe_spare_room(role: Role, solver: Solver, tasks: list[Task]) -> str:
    """Say if short answers are asked of a server that may be slow, with no limit of the user's."""
    are_short = all(0 < len(as_text(task.expected)) <= SHORT_ANSWER for task in tasks)
    if not (role.base_url and role.has_spare_room and solver.makes_one_call and are_short):
        return ""
    return (
        f"may run to {role.token_limit:,} tokens, though the answers are short. On a slow server "
        "set --max-tokens, or one reply without an end holds up the run until --timeout"
    )


def _describe_unbuilt(count: int) -> str:
    return f"{count} still to get; `burnish doctor` gets them, and tries the start" if count else ""


def _solver_cost(
    context: RunContext, solver: Solver, start: Candidate, attempts: list[Task]
) -> str:
    if "solver" in context.settings.on_subscription:
        return "not metered for the solver, which uses your subscription; --max-attempts limits it"
    if not context.models.prices["solver"].known:
        return "unknown for the solver: give --price IN,OUT to meter it"
    low = sum(solver.min_cost(start, task) for task in attempts)
    high = sum(solver.max_call_cost(start, task) for task in attempts)
    if not high:
        return "$0.00 for the solver"
    if not solver.makes_one_call:
        return _agent_cost(context, attempts, one_call=low)
    is_open = context.models.roles["solver"].has_spare_room
    longest = f"replies of {SHORT_REPLY_TOKENS:,} tokens" if is_open else "at the token limit"
    return (
        f"an estimated {dollars(low)} (short replies) to {dollars(high)} ({longest}) "
        "for the solver, more if the edits make it longer"
    )


def _agent_cost(context: RunContext, attempts: list[Task], one_call: float) -> str:
    """Describe the range of an agent's cost. A harness, unlike an agent, may make just one call."""
    settings = context.settings
    price = context.models.prices["solver"]
    light, heavy = (workload.usd(price, settings, attempts) for workload in (LIGHT, HEAVY))
    low, fewest = (light, LIGHT.calls) if _is_agent(settings) else (one_call, 1)
    fewest, most = (min(calls, settings.attempt_calls) for calls in (fewest, HEAVY.calls))
    return (
        f"{dollars(low)} to {dollars(max(low, heavy))} for the solver, at {fewest} to {most} calls "
        f"an attempt, until the first {OPENING_ATTEMPTS} attempts give a measured figure"
    )


def _describe_time(settings: Settings, attempts: list[Task]) -> str:
    return time_range(settings, len(attempts)) if _is_agent(settings) else ""


def _is_agent(settings: Settings) -> bool:
    return settings.solver_kind.needs_tools and not settings.trigger


def _describe_caps(context: RunContext) -> str:
    settings = context.settings
    caps = [dollars(settings.budget)] if settings.budget is not None else []
    caps += [counted(settings.max_attempts, "attempt")] if settings.max_attempts else []
    if caps:
        return f"; capped at {' and '.join(caps)}"
    is_free = all(price.flat == (0, 0) for price in context.models.prices.values())
    return "" if is_free else "; no cap (set --budget)"


def _describe_shortfall(settings: Settings, planned: int) -> str:
    if not settings.max_attempts or planned <= settings.max_attempts:
        return ""
    hint = "; with --repeats 1 it would go further" if settings.run_repeats > 1 else ""
    return f"below this plan, so the search may stop early to leave room for the test{hint}"


def _describe_goal(settings: Settings) -> str:
    """Describe what the result must do, or return "" if that is only to score higher."""
    parts = []
    if settings.goal == "cost":
        parts.append(f"a lower running cost, and a score within {100 * settings.margin:g} points")
    if baseline := settings.baseline_role:
        parts.append(f"the start is tested on {baseline.model}")
    if settings.guard:
        alone = " (with one attempt per task, any fall blocks)" * (settings.holdout_repeats == 1)
        parts.append(f"no fall in {', '.join(settings.guard)}{alone}")
    if settings.max_length:
        parts.append(f"at most {settings.max_length:,} characters of prose")
    return "; ".join(parts)


def _describe_power(test: list[Task], settings: Settings) -> str:
    if not test:
        return "none: with --no-holdout nothing can show that the result is better"
    units = len({task.unit for task in test})
    is_greedy = settings.roles.solver.is_greedy
    repeats = 1 if is_greedy else settings.holdout_repeats
    if settings.goal == "cost":
        return _power_to_show_no_loss(units, repeats, settings.margin)
    gain = detectable_gain(units, repeats)
    if gain is None:
        return "none: the test split is too small to show anything"
    power = f"the smallest gain that this test can reliably detect is about {_points(gain)} points"
    other = settings.run_repeats if settings.test_repeats else MORE_REPEATS
    other_gain = detectable_gain(units, other) or gain
    # At temperature 0 even a server mostly repeats itself, so more repeats would add little.
    if is_greedy or settings.roles.solver.temperature == 0 or _points(other_gain) == _points(gain):
        return power
    instead = "without --test-repeats" if settings.test_repeats else f"with --test-repeats {other}"
    return f"{power}; {_points(other_gain)} {instead}"


def _power_to_show_no_loss(units: int, repeats: int, margin: float) -> str:
    needed = units_to_show_no_loss(margin, ASSUMED_NOISE / repeats)
    claim = f"that an equal score is within {100 * margin:g} points"
    if needed and needed <= units:
        return f"the test is large enough to show {claim}"
    fewest = units_to_show_no_loss(margin, noise=0)
    if not (needed and fewest):
        return f"no test of a practical size can show {claim}; widen --margin"
    chance = "too small" if units < fewest else "probably too small"
    return (
        f"the test is {chance} to show {claim}. It has {counted(units, 'task')}, and that takes "
        f"about {needed}, or {fewest} if no score changes. Add tasks, or widen --margin"
    )


def _points(gain: float) -> str:
    return f"{100 * gain:.0f}"
