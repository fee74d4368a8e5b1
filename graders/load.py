"""From the `--grader` value to a grader."""

import re
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from burnish.core.errors import BadInput, require_extra
from burnish.core.settings import OWN, Settings
from burnish.core.text import read_text
from burnish.graders.base import Grader
from burnish.graders.builtin.choice import Choice
from burnish.graders.builtin.exact import Exact
from burnish.graders.builtin.numeric import Numeric
from burnish.graders.builtin.structured import Fields, Schema
from burnish.graders.builtin.text import Contains, Matches, TokenF1
from burnish.graders.builtin.trigger import Trigger
from burnish.graders.builtin.weighted import Weighted
from burnish.graders.judges.expectations import items_in, lines_of
from burnish.graders.judges.host import HostJudge
from burnish.graders.judges.rubric import Rubric
from burnish.graders.sandboxed.hidden_tests import HiddenTests
from burnish.graders.sandboxed.workbook import Workbook
from burnish.graders.user.grader import UserGrader

PYTHON = re.compile(r"(.+\.py)(?::(\w+))?")
WEIGHT = r"(\d*\.?\d+)\s*\*\s*"


def _file(settings: Settings, name: str) -> Path:
    return (settings.home / Path(name).expanduser()).resolve()


def _json(settings: Settings, schema: str) -> Grader:
    return Schema.from_file(_file(settings, schema)) if schema else Fields()


def _math(settings: Settings, _: str) -> Grader:
    require_extra("math_verify", "math", "--grader math")
    script = str(Path(__file__).parent / "builtin" / "equivalence.py")
    grader = UserGrader(["python", script, "grade"], settings)
    grader.key, grader.unmetered, grader.opens_files = "math/1", None, False
    return grader


def _rubric(settings: Settings, text: str) -> Grader:
    is_named = re.fullmatch(r"[^\n]{1,200}\.(md|txt)", text)
    is_file = is_named and (" " not in text or _file(settings, text).is_file())
    return Rubric(
        items_in(read_text(_file(settings, text))) if is_file else lines_of(text), settings
    )


def _test(settings: Settings, command: str) -> Grader:
    needs = settings.requirements and read_text(settings.requirements)
    return HiddenTests(command, settings.home, settings.grader_timeout, [settings.image, needs])


# By how each is written. Brackets hold what may be left out.
BUILT_IN: dict[str, Callable[[Settings, str], Grader]] = {
    "exact": lambda *_: Exact(),
    "contains[:any]": lambda _, mode: Contains(mode),
    "regex[:PATTERN]": lambda _, pattern: Matches(pattern),
    "numeric[:TOLERANCE]": lambda _, tolerance: Numeric(tolerance),
    "choice": lambda *_: Choice(),
    "f1": lambda *_: TokenF1(),
    "json[:SCHEMA]": _json,
    "math": _math,
    "workbook[:CELLS]": Workbook,
    "rubric[:TEXT]": _rubric,
    "host": lambda settings, _: HostJudge(settings.out or Path()),
    "test:COMMAND": _test,
    "cmd:COMMAND": lambda settings, command: UserGrader(["command", command], settings),
}


def load_grader(settings: Settings, own: Callable[[], Grader | None] = lambda: None) -> Grader:
    """`own` gives the grader that the tasks' format brings."""
    if settings.trigger:
        return Trigger(settings.trigger)
    if not re.match(WEIGHT, settings.grader):
        return _one(settings.grader, settings, own)
    _, *terms = re.split(rf"(?:^|\s\+\s+){WEIGHT}", settings.grader)
    with ExitStack() as loaded:
        parts = [
            (
                float(weight),
                name.strip(),
                loaded.enter_context(closing(_one(name.strip(), settings, own))),
            )
            for weight, name in zip(terms[::2], terms[1::2], strict=True)
        ]
        if not any(weight for weight, *_ in parts):
            raise BadInput(f"--grader {settings.grader} has no weight above 0. Give one some.")
        loaded.pop_all()
    return Weighted(parts)


def _one(named: str, settings: Settings, own: Callable[[], Grader | None]) -> Grader:
    name, _, argument = named.partition(":")
    for form, make in BUILT_IN.items():
        fits = ":" in form if argument.strip() else ":" not in form or "[" in form
        if re.split(r"[\[:]", form)[0] == name and fits:
            return make(settings, argument)
    if named == OWN and (grader := own()):
        return grader
    if match := PYTHON.fullmatch(named):
        if not (file := _file(settings, match[1])).is_file():
            raise BadInput(f"The grader {file} does not exist. Give its path to --grader.")
        return UserGrader(["python", str(file), match[2] or "grade"], settings)
    raise BadInput(
        f"--grader {named} is not known. Use FILE.py[:FUNCTION], {', '.join(BUILT_IN)}, or a sum "
        'such as "0.7*f1 + 0.3*contains".'
    )
