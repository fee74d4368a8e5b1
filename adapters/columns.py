"""Which column holds what, from common names or from the user's flags."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from burnish.core.errors import BadInput, some_of

# Names in tiers: the first tier with a match decides, and two matches in it are ambiguous.
INPUT = (
    "input inputs instruction question prompt query problem",
    "text message sentence utterance request task content",
)
EXPECTED = (
    "expected expectedoutput expectedanswer shouldtrigger",
    "answer answers target gold groundtruth ideal correctanswer goldanswer referenceanswer",
    "label output solution response completion reference",
    "intent class category",
)
ID = ("id", "taskid questionid uid")
CATEGORY = ("category", "topic subject type")
# A task is usually incomplete without these.
SUPPORTING = "context passage choices options"


@cache
def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def column_named(names: Iterable[str], wanted: str) -> str | None:
    return next((name for name in names if _plain(name) in wanted.split()), None)


def has_input(names: list[str], input_column: str | None) -> bool:
    wanted = [input_column, *input_column.split(",")] if input_column else " ".join(INPUT).split()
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
    left_out: list[str]

    def describe(self) -> str:
        uses = {"input": " + ".join(self.input)} | {
            use: getattr(self, use) for use in ("expected", "id", "split", "group", "category")
        }
        return ", ".join(f"{use} from `{name}`" for use, name in uses.items() if name)

    @classmethod
    def find(
        cls, names: list[str], origin: str, input_column: str | None, expected_column: str | None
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
        return cls(
            input=inputs,
            expected=expected,
            id=first(*ID),
            split=first("split"),
            group=first("group", "groupid"),
            category=first(*CATEGORY),
            left_out=[] if input_column else matches((SUPPORTING,), others),
        )
