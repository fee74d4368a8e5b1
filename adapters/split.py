"""The seeded split of tasks into training and test, or into folds.

Related tasks form a family, which stays on one side, or the test would reward memorising.
"""

from collections import defaultdict
from collections.abc import Callable

from burnish.adapters.base import describe_origins
from burnish.adapters.union_find import representatives
from burnish.core.errors import BadInput
from burnish.core.records import Split, Task
from burnish.core.text import as_text, digest, normalize

MIN_UNITS_TO_SPLIT = 4
MIN_TEST_UNITS = 2
MAX_REPORTED = 10
NO_HOLDOUT = "or pass --no-holdout to train on everything and get no verdict"


def _content_key(task: Task) -> str:
    """Return a key that is equal for tasks that ask the same thing.

    The same words about other files, or from another simulated user, are another task.
    """
    return " ".join([*normalize(task.input).split(), *filter(None, (task.files, task.scenario))])


def split_tasks(tasks: list[Task], seed: int, test_fraction: float) -> tuple[list[Task], list[str]]:
    """Give each task a split and each family one `group`. Return the tasks, and warnings."""
    families = _families(tasks)
    assigned: dict[str, Task] = {}
    unmarked = [family for family in families if not any(task.split for task in family)]
    drawn = _draw(unmarked, seed, test_fraction)
    for family in families:
        marked: set[Split] = {task.split for task in family if task.split}
        default: Split
        if "train" in marked:
            default = "train"  # an unmarked relative of a training task must not reach the test
        elif marked:
            default = min(marked)
        else:
            default = drawn[family[0].id]
        group = next((task.group for task in family if task.group), None)
        if group is None and len(family) > 1:
            group = f"same input as {family[0].id}"
        for task in family:
            update = {"split": task.split or default, "group": group}
            assigned[task.id] = task.model_copy(update=update)

    warnings = _overlap_warnings(tasks, _content_key, "A duplicate input")
    warnings += _overlap_warnings(tasks, lambda task: task.group, "A group")
    # To mark only some rows `train` is how a user keeps them out of the test.
    if drawn and any(task.split not in (None, "train") for task in tasks):
        blank = [task for task in tasks if not task.split]
        warnings.append(
            f"No split is given in {describe_origins(blank)}, so it was drawn from the seed."
        )
    return [assigned[task.id] for task in tasks], warnings


def assign_folds(tasks: list[Task], count: int, seed: int) -> list[list[str]]:
    """Divide the families among `count` folds, and return the task ids in each."""
    if marked := [task for task in tasks if task.split not in (None, "train")]:
        raise BadInput(
            "--folds trains on every task in turn, and some are set aside: "
            f"{describe_origins(marked)}. "
            "Remove the `split` column, give --tasks only the training file, or drop the flag."
        )
    families = _shuffled(_families(tasks), seed)
    if len(families) < count:
        raise BadInput(f"{len(families)} independent tasks make no {count} folds. Lower --folds.")
    return [[t.id for family in families[fold::count] for t in family] for fold in range(count)]


def require_holdout(given: list[Task], assigned: list[Task]) -> None:
    """Refuse a split that cannot both train and test. `given` are the tasks before the draw."""
    units = {task.unit for task in assigned}
    if len(units) < MIN_UNITS_TO_SPLIT and not all(task.split for task in given):
        raise BadInput(
            f"Too few tasks to split: {len(units)} independent, and at least {MIN_UNITS_TO_SPLIT} "
            f"are needed (a useful verdict takes 100 or so). Add tasks, {NO_HOLDOUT}."
        )
    require_training(assigned)
    held_out = {task.unit for task in assigned if task.split == "test"}
    if len(held_out) < MIN_TEST_UNITS:
        raise BadInput(
            f"Too few test tasks: {len(held_out)} independent, and at least {MIN_TEST_UNITS} "
            f"are needed. Mark more rows `test`, remove the `split` column, {NO_HOLDOUT}."
        )


def require_training(tasks: list[Task]) -> None:
    """Refuse a split that has no training task."""
    if not any(task.split == "train" for task in tasks):
        raise BadInput(
            "There is nothing to train on: no row is marked `train`, and test rows are never "
            "borrowed. Mark some rows `train`, or remove the `split` column."
        )


def _families(tasks: list[Task]) -> list[list[Task]]:
    """Return the sets of tasks that are connected by a shared group or an equal input."""
    links: list[list[object]] = [
        [_content_key(task), ("group", task.group)] if task.group else [_content_key(task)]
        for task in tasks
    ]
    leader = representatives(links)
    families = defaultdict(list)
    for task, names in zip(tasks, links, strict=True):
        families[leader[names[0]]].append(task)
    return list(families.values())


def _draw(families: list[list[Task]], seed: int, test_fraction: float) -> dict[str, Split]:
    """Draw a split for each family, keyed by its first task's id.

    The test's share stays near the fraction within each category too.
    """
    wanted = round(test_fraction * len(families))
    wanted = min(max(wanted, MIN_TEST_UNITS), len(families) - 1)
    splits: dict[str, Split] = {}
    for index, family in enumerate(_shuffled(families, seed)):
        # A family is tested whenever the test's running share reaches another whole number.
        is_test = (index + 1) * wanted // len(families) > index * wanted // len(families)
        splits[family[0].id] = "test" if is_test else "train"
    return splits


def _shuffled(families: list[list[Task]], seed: int) -> list[list[Task]]:
    """Return the families in a seeded order that keeps each category together."""
    answers = {as_text(family[0].expected) for family in families}
    answers_are_labels = 2 * len(answers) <= len(families)

    def order(family: list[Task]) -> tuple[str, str]:
        first = min(family, key=_content_key)
        category = first.category or (as_text(first.expected) if answers_are_labels else "")
        # Sort by content, so that the order of the rows does not matter.
        return digest(seed, category), digest(seed, _content_key(first))

    return sorted(families, key=order)


def _overlap_warnings(tasks: list[Task], key: Callable[[Task], str | None], what: str) -> list[str]:
    """Warn of tasks that share a key, but that the user put in different splits."""
    sharing = defaultdict(list)
    for task in tasks:
        if task.split and (value := key(task)):
            sharing[value].append(task)
    warnings = []
    for related in sharing.values():
        splits = {str(task.split) for task in related}
        if len(splits) > 1:
            warnings.append(
                f"{what} lies in both {' and '.join(sorted(splits))}: {describe_origins(related)} "
                f"(ids {', '.join(task.id for task in related[:10])}). That flatters the test; "
                "move the rows to one split."
            )
    rest = len(warnings) - MAX_REPORTED
    return warnings[:MAX_REPORTED] + ([f"The same holds for {rest} more."] if rest > 0 else [])
