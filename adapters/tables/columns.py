"""Which column holds what, from common names or from the user's flags."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache

from burnish.core.errors import BadInput, some_of
from burnish.core.records import Split

# Each string is a tier of names, written as `_canonical` leaves them and separated by spaces.
# The first tier with a match decides, and two matches in it are ambiguous.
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
CHOICES = "choices options"
TOOLS = "tools functions"
RESPONSE_FORMAT = "responseformat responseschema outputschema jsonschema"
EXPECTED_CALLS = "expectedtoolcalls expectedtoolcall expectedcalls toolcalls toolcall functioncall"
# Words in a column's name.
TAG = "id ids uid type kind name count length tokens language lang url link source date time"
FOR_THE_GRADER = (
    "notes note comment comments feedback explanation rationale reason reasoning thought "
    "correct incorrect answer reply chosen rejected prediction test tests metadata meta outputs "
    "expectations assertions rubric " + " ".join(EXPECTED)
)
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
def _canonical(name: str) -> str:
    """Return a name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold()


def words_in(name: str) -> list[str]:
    """Return the words of a column's name in lower case: `imageURL_2` has `image` and `url`."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def has_word(words: Iterable[str], wanted: str) -> bool:
    """Return whether any of the words is among the space-separated `wanted` ones."""
    return not set(wanted.split()).isdisjoint(words)


def column_named(names: Iterable[str], wanted: str) -> str | None:
    """Return the first name that matches any of the space-separated `wanted` ones.

    Case, spaces and punctuation in `names` are ignored.
    """
    accepted = wanted.split()
    return next((name for name in names if _canonical(name) in accepted), None)


@cache
def split_named(name: str) -> Split | None:
    """Return the split that a file, sheet or folder is named for, even as one shard of it."""
    return SPLITS.get(re.sub(r"-\d+-of-\d+.*", "", name).strip().lower())


def split_in(cell: str, origin: str) -> Split | None:
    """Return the split that a row's cell asks for, or None if the cell is blank."""
    if cell and cell.lower() not in SPLITS:
        raise BadInput(f"{origin}: the split is {cell!r}. Use train, val or test.")
    return SPLITS.get(cell.lower())


def has_column(names: Iterable[str], wanted: str) -> bool:
    """Return whether the names include one that the user gave in a flag."""
    return _canonical(wanted) in map(_canonical, names)


def find_column(names: Collection[str], wanted: str) -> str | None:
    """Return the name that the user means, even if its case and punctuation differ."""
    return wanted if wanted in names else column_named(names, _canonical(wanted))


def answer_columns(names: Collection[str]) -> list[str]:
    """Return the names that are likeliest to be the expected answer's."""
    tiers = ([name for name in names if column_named([name], tier)] for tier in EXPECTED)
    return next(filter(None, tiers), [])


def has_answer(names: list[str]) -> bool:
    """Return whether any name is a usual one for the expected answer."""
    return column_named(names, " ".join(EXPECTED)) is not None


def lacks_files_answer(names: Collection[str], others: Iterable[Collection[str]]) -> bool:
    """Return whether a row lacks the answer's key, and has only what other rows hold beside it.

    Such a column is something else, such as a logged `output` beside the `expected` one.
    """
    rank = _answer_rank(names)
    best = {name for name in names if _answer_rank([name]) == rank < len(EXPECTED)}
    return any(_answer_rank(other) < rank and best.issubset(other) for other in others)


def _answer_rank(names: Collection[str]) -> int:
    """Return the best tier of `EXPECTED` that the names reach, or one past the last."""
    return next((n for n, tier in enumerate(EXPECTED) if column_named(names, tier)), len(EXPECTED))


def is_label(name: str) -> bool:
    """Return whether a column is one, like `category`, that is the answer only as a last resort."""
    return _canonical(name) in EXPECTED[-1].split()


def has_input(names: list[str], input_column: str | None) -> bool:
    """Return whether the names include the input column that the user gave, or a usual one."""
    # The last tier also names what holds a whole file's rows.
    usual = " ".join(INPUT[:-1]).split()
    wanted = [input_column, *input_column.split(",")] if input_column else usual
    wanted += [name.partition(".")[0] for name in wanted]  # what holds a nested field
    return not set(map(_canonical, wanted)).isdisjoint(map(_canonical, names))


@dataclass(frozen=True)
class Columns:
    """The column that serves each purpose.

    It is found anew for each set of names, since the rows of a JSON file need not agree.
    """

    input: list[str]
    expected: str | None
    id: str | None
    split: str | None
    group: str | None
    category: str | None
    choices: list[str]  # one that holds a list, or one for each option
    sent: tuple[str, ...] = ()  # besides the input, such as tools and images
    wrappers: tuple[str, ...] = ()  # whose fields were made columns
    is_log: bool = False  # whether the input is a conversation whose replies may be the answers

    def holds_answer(self, name: str) -> bool:
        """Return whether a column or a dotted name is the answer, holds it, or is part of it."""
        holders = [self.expected, *((*self.input, *self.wrappers) if self.is_log else ())]
        paths = (f"{holder}." for holder in holders if holder)
        return any(f"{name}.".startswith(path) or path.startswith(f"{name}.") for path in paths)

    def describe(self) -> str:
        """Say which column is used for what."""
        uses = {"input": " + ".join(self.input + self.choices)} | {
            use: getattr(self, use) for use in ("expected", "id", "split", "group", "category")
        }
        found = ", ".join(f"{use} from `{name}`" for use, name in uses.items() if name)
        beside = ", ".join(f"`{name}`" for name in self.sent if name not in self.input)
        return f"{found}; also sent: {beside}" if beside else found

    @classmethod
    def find(
        cls,
        names: list[str],
        origin: str,
        input_column: str | None,
        expected_column: str | None,
        is_choice: bool = False,
        lacks_answer: bool = False,
    ) -> "Columns":
        """Work out each column's purpose from the names and the user's flags, or refuse them.

        With `lacks_answer`, no column is taken for the answer.
        """

        def matches(tiers: tuple[str, ...], among: list[str] = names) -> list[str]:
            matching = (
                [name for name in among if _canonical(name) in tier.split()] for tier in tiers
            )
            return next(filter(None, matching), [])

        def first(*tiers: str) -> str | None:
            return next(iter(matches(tiers)), None)

        def unambiguous(matching: list[str], what: str) -> list[str]:
            if len(matching) > 1:
                raise BadInput(
                    f"{origin}: {' and '.join(matching)} could each be the {what}. "
                    f"Choose with --{what}-column."
                    + (" To join several, separate them with commas." if what == "input" else "")
                )
            return matching

        def required(name: str, what: str) -> str:
            matching = [name] if name in names else matches((_canonical(name),))
            if not matching:
                raise BadInput(
                    f"{origin}: there is no column {name!r}. "
                    f"Give --{what}-column one of: {some_of(names, 12)}."
                )
            return matching[0]

        expected = (
            required(expected_column, "expected") if expected_column and not lacks_answer else None
        )
        if input_column:
            parts = [input_column] if input_column in names else input_column.split(",")
            inputs = [required(part, "input") for part in parts]
        else:
            inputs = unambiguous(
                matches(INPUT, [name for name in names if name != expected]), "input"
            )
        if not inputs:
            also = (
                "" if expected or has_answer(names) else ", and any answers with --expected-column"
            )
            raise BadInput(
                f"{origin}: no column looks like the input among {some_of(names, 12)}. "
                f"Call it `input` in a header row, or name it with --input-column{also}."
            )
        if expected in inputs:
            raise BadInput(f"{origin}: {expected} cannot be both the input and the answer.")
        others = [name for name in names if name not in inputs]
        # Beside hidden tests or a scenario, a category is no label to be predicted.
        is_for_agent = column_named(names, "testfiles hiddentests userscenario files inputfiles")
        tiers = () if lacks_answer else EXPECTED[:-1] if is_for_agent else EXPECTED
        expected = expected or next(iter(unambiguous(matches(tiers, others), "expected")), None)
        # Whoever names the input decides what is in it, though a choice needs its options.
        visible = inputs[1:] + (others if is_choice or not input_column else [])
        choices = _option_columns([name for name in visible if name != expected])
        return cls(
            input=[name for name in inputs if name not in choices],
            expected=expected,
            id=first(*ID),
            split=first("split"),
            group=first("group", "groupid", CONVERSATION_ID),
            category=first(*CATEGORY),
            choices=choices,
        )


def _option_columns(names: list[str]) -> list[str]:
    """Return the column that lists the options, or the run of columns that hold one each."""
    if listed := column_named(names, CHOICES):
        return [listed]
    for labels in ("abcdefghij", "123456789"):
        columns = []
        for label in labels:
            bare = label if label.isalpha() else ""  # a column may be called A, but not just 1
            column = column_named(names, f"option{label} choice{label} {bare}")
            if not column:
                break
            columns.append(column)
        if len(columns) > 1:
            return columns
    return []
