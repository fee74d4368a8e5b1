"""Which column holds what, from common names or from the user's flags."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

from burnish.core.errors import BadInput, some_of
from burnish.core.records import Split

# Names in tiers: the first tier with a match decides, and two matches in it are ambiguous.
INPUT = (
    "input inputs instruction question prompt query problem",
    "text message sentence utterance request task content",
    "messages conversation chat",
    "conversations dialogue dialog turns",
)
EXPECTED = (
    "expected expectedoutput expectedanswer shouldtrigger",
    "answer answers target gold groundtruth ideal correctanswer goldanswer referenceanswer "
    "answerkey",
    "label output solution response completion reference",
    "intent class category",
)
CONVERSATION_ID = "conversationid sessionid threadid chatid"
ID = ("id", "taskid questionid uid")
CATEGORY = ("category", "topic subject type")
# A task is usually incomplete without these.
SUPPORTING = "context passage choices options"
CHOICES = "choices options"
SPLITS: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "dev": "val",
    "test": "test",
    "testing": "test",
}


@cache
def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def column_named(names: Iterable[str], wanted: str) -> str | None:
    among = wanted.split()
    return next((name for name in names if _plain(name) in among), None)


@cache
def split_named(name: str) -> Split | None:
    """The split that a file, sheet or folder is named for, also if it is one shard of it."""
    return SPLITS.get(re.sub(r"-\d+-of-\d+.*", "", name).strip().lower())


def split_in(cell: str, origin: str) -> Split | None:
    """The split that a row asks for, if its cell is not blank."""
    if cell and cell.lower() not in SPLITS:
        raise BadInput(f"{origin}: the split is {cell!r}. Use train, val or test.")
    return SPLITS.get(cell.lower())


def has_answer(names: list[str]) -> bool:
    return column_named(names, " ".join(EXPECTED)) is not None


def is_label(name: str) -> bool:
    """Such a column is the answer only for want of a better one."""
    return _plain(name) in EXPECTED[-1].split()


def has_input(names: list[str], input_column: str | None) -> bool:
    # The last tier also names what holds a whole file's rows.
    usual = " ".join(INPUT[:-1]).split()
    wanted = [input_column, *input_column.split(",")] if input_column else usual
    return not set(map(_plain, wanted)).isdisjoint(map(_plain, names))


@dataclass(frozen=True)
class Columns:
    """Found for each set of names, since the rows of a JSON file need not agree."""

    input: list[str]
    expected: str | None
    id: str | None
    split: str | None
    group: str | None
    category: str | None
    choices: list[str]  # one that holds a list, or one for each option
    left_out: list[str]

    def describe(self) -> str:
        uses = {"input": " + ".join(self.input + self.choices)} | {
            use: getattr(self, use) for use in ("expected", "id", "split", "group", "category")
        }
        return ", ".join(f"{use} from `{name}`" for use, name in uses.items() if name)

    @classmethod
    def find(
        cls,
        names: list[str],
        origin: str,
        input_column: str | None,
        expected_column: str | None,
        is_choice: bool = False,
    ) -> "Columns":
        def matches(tiers: tuple[str, ...], among: list[str] = names) -> list[str]:
            found = ([name for name in among if _plain(name) in tier.split()] for tier in tiers)
            return next(filter(None, found), [])

        def first(*tiers: str) -> str | None:
            return next(iter(matches(tiers)), None)

        def only(found: list[str], what: str) -> list[str]:
            if len(found) > 1:
                raise BadInput(
                    f"{origin}: {' and '.join(found)} could each be the {what}. "
                    f"Choose with --{what}-column."
                    + (" To join several, separate them with commas." if what == "input" else "")
                )
            return found

        def named(name: str, what: str) -> str:
            found = [name] if name in names else matches((_plain(name),))
            if not found:
                raise BadInput(
                    f"{origin}: there is no column {name!r}. "
                    f"Give --{what}-column one of: {some_of(names, 12)}."
                )
            return found[0]

        expected = named(expected_column, "expected") if expected_column else None
        if input_column:
            parts = [input_column] if input_column in names else input_column.split(",")
            inputs = [named(part, "input") for part in parts]
        else:
            inputs = only(matches(INPUT, [name for name in names if name != expected]), "input")
        if not inputs:
            raise BadInput(
                f"{origin}: no column looks like the input among {some_of(names, 12)}. "
                "Call it `input` in a header row, or name it with --input-column."
            )
        if expected in inputs:
            raise BadInput(f"{origin}: {expected} cannot be both the input and the answer.")
        others = [name for name in names if name not in inputs]
        # Beside hidden tests or a scenario, a category is no label to be predicted.
        is_agents = column_named(names, "testfiles hiddentests userscenario files inputfiles")
        tiers = EXPECTED[:-1] if is_agents else EXPECTED
        expected = expected or next(iter(only(matches(tiers, others), "expected")), None)
        # Whoever names the input decides what is in it, though a choice needs its options.
        shown = inputs[1:] + (others if is_choice or not input_column else [])
        choices = _choices([name for name in shown if name != expected])
        return cls(
            input=[name for name in inputs if name not in choices],
            expected=expected,
            id=first(*ID),
            split=first("split"),
            group=first("group", "groupid", CONVERSATION_ID),
            category=first(*CATEGORY),
            choices=choices,
            left_out=[] if input_column else matches((SUPPORTING,), others),
        )


def _choices(names: list[str]) -> list[str]:
    if listed := column_named(names, CHOICES):
        return [listed]
    for labels in ("abcdefghij", "123456789"):
        found = (column_named(names, f"option{x} choice{x} {x * x.isalpha()}") for x in labels)
        if len(columns := [name for name in takewhile(bool, found) if name]) > 1:
            return columns
    return []
