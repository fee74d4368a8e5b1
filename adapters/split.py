"""The seeded split. Related tasks stay on one side, or the test would reward memory."""

from collections import defaultdict
from collections.abc import Callable

from burnish.adapters.linked import leaders
from burnish.adapters.tables.tasks import origins
from burnish.core.errors import BadInput
from burnish.core.records import Split, Task
from burnish.core.text import as_text, digest, normalize

FEWEST_TO_SPLIT = 4
FEWEST_TEST_UNITS = 2
MAX_REPORTED = 10
NO_HOLDOUT = "or pass --no-holdout to train on everything and get no verdict"


def _wording(task: Task) -> str:
    """The same words about other files, or from another simulated user, are another task."""
    return " ".join([*normalize(task.input).split(), *filter(None, (task.files, task.scenario))])


def split_tasks(tasks: list[Task], seed: int, test_fraction: float) -> tuple[list[Task], list[str]]:
    """Give each task a split, and each family of related tasks one `group`."""
    families = _families(tasks)
    assigned: dict[str, Task] = {}
    drawn = _draw([f for f in families if not any(t.split for t in f)], seed, test_fraction)
    for family in families:
        marked: set[Split] = {task.split for task in family if task.split}
        # Beside a training task, an unmarked one must not reach the test.
        default = "train" if "train" in marked else min(marked) if marked else drawn[family[0].id]
        group = next((task.group for task in family if task.group), None)
        if group is None and len(family) > 1:
            group = f"same input as {family[0].id}"
        for task in family:
            update = {"split": task.split or default, "group": group}
            assigned[task.id] = task.model_copy(update=update)

    warnings = _straddling(tasks, _wording, "A duplicate input")
    warnings += _straddling(tasks, lambda task: task.group, "A group")
    # To mark only some rows `train` is how a user keeps them out of the test.
    if drawn and any(task.split not in (None, "train") for task in tasks):
        blank = [task for task in tasks if not task.split]
        warnings.append(f"No split is given in {origins(blank)}, so it was drawn from the seed.")
    return [assigned[task.id] for task in tasks], warnings


def deal_folds(tasks: list[Task], count: int, seed: int) -> list[list[str]]:
    """The ids in each fold."""
    if marked := [task for task in tasks if task.split not in (None, "train")]:
        raise BadInput(
            f"--folds trains on every task in turn, and some are set aside: {origins(marked)}. "
            "Remove the `split` column, give --tasks only the training file, or drop the flag."
        )
    families = _shuffled(_families(tasks), seed)
    if len(families) < count:
        raise BadInput(f"{len(families)} independent tasks make no {count} folds. Lower --folds.")
    return [[t.id for family in families[fold::count] for t in family] for fold in range(count)]


def require_holdout(given: list[Task], assigned: list[Task]) -> None:
    """Refuse a split that cannot both train and test. `given` are the tasks before the draw."""
    units = {task.unit for task in assigned}
    if len(units) < FEWEST_TO_SPLIT and not all(task.split for task in given):
        raise BadInput(
            f"Too few tasks to split: {len(units)} independent, and at least {FEWEST_TO_SPLIT} "
            f"are needed (a useful verdict takes 100 or so). Add tasks, {NO_HOLDOUT}."
        )
    require_training(assigned)
    held_out = {task.unit for task in assigned if task.split == "test"}
    if len(held_out) < FEWEST_TEST_UNITS:
        raise BadInput(
            f"Too few test tasks: {len(held_out)} independent, and at least {FEWEST_TEST_UNITS} "
            f"are needed. Mark more rows `test`, remove the `split` column, {NO_HOLDOUT}."
        )


def require_training(tasks: list[Task]) -> None:
    if not any(task.split == "train" for task in tasks):
        raise BadInput(
            "There is nothing to train on: no row is marked `train`, and test rows are never "
            "borrowed. Mark some rows `train`, or remove the `split` column."
        )


def _families(tasks: list[Task]) -> list[list[Task]]:
    """Connected sets of tasks, linked by a shared group or an equal input."""
    links: list[list[object]] = [
        [_wording(task), ("group", task.group)] if task.group else [_wording(task)]
        for task in tasks
    ]
    leader, families = leaders(links), defaultdict(list)
    for task, names in zip(tasks, links, strict=True):
        families[leader[names[0]]].append(task)
    return list(families.values())


def _draw(families: list[list[Task]], seed: int, test_fraction: float) -> dict[str, Split]:
    """Deal families out, category by category, keeping the test's share near the fraction."""
    wanted = round(test_fraction * len(families))
    wanted = min(max(wanted, FEWEST_TEST_UNITS), len(families) - 1)
    return {
        family[0].id: "test"
        if (place + 1) * wanted // len(families) > place * wanted // len(families)
        else "train"
        for place, family in enumerate(_shuffled(families, seed))
    }


def _shuffled(families: list[list[Task]], seed: int) -> list[list[Task]]:
    answers = {as_text(family[0].expected) for family in families}
    answers_are_labels = 2 * len(answers) <= len(families)

    def order(family: list[Task]) -> tuple[str, str]:
        first = min(family, key=_wording)
        category = first.category or (as_text(first.expected) if answers_are_labels else "")
        # By content, so that the order of the rows does not matter.
        return digest(seed, category), digest(seed, _wording(first))

    return sorted(families, key=order)


def _straddling(tasks: list[Task], key: Callable[[Task], str | None], what: str) -> list[str]:
    sharing = defaultdict(list)
    for task in tasks:
        if task.split and (value := key(task)):
            sharing[value].append(task)
    found = [
        f"{what} lies in both {' and '.join(sorted(splits))}: {origins(related)} "
        f"(ids {', '.join(task.id for task in related[:10])}). That flatters the test; "
        "move the rows to one split."
        for related in sharing.values()
        if len(splits := {str(task.split) for task in related}) > 1
    ]
    rest = len(found) - MAX_REPORTED
    return found[:MAX_REPORTED] + ([f"The same holds for {rest} more."] if rest > 0 else [])
