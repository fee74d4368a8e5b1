"""The table of built-in graders, and the parser of `--grader`."""

import re
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from burnish.core.errors import BadInput, require_extra
from burnish.core.settings import OWN_GRADER, Settings
from burnish.core.text import read_text
from burnish.graders.base import Grader
from burnish.graders.builtin.choice import ChoiceGrader
from burnish.graders.builtin.exact import ExactGrader
from burnish.graders.builtin.numeric import NumericGrader
from burnish.graders.builtin.structured import JsonFieldsGrader, JsonSchemaGrader
from burnish.graders.builtin.text import ContainsGrader, RegexGrader, TokenF1Grader
from burnish.graders.builtin.trigger import TriggerGrader
from burnish.graders.builtin.weighted import WeightedGrader
from burnish.graders.judges.expectations import markdown_expectations, parse_expectations
from burnish.graders.judges.host import HostGrader
from burnish.graders.judges.rubric import RubricGrader
from burnish.graders.sandboxed.hidden_tests import HiddenTestsGrader
from burnish.graders.sandboxed.workbook import WorkbookGrader
from burnish.graders.user.grader import UserGrader

PYTHON_FILE = re.compile(r"(.+\.py)(?::(\w+))?")
WEIGHT = r"(\d*\.?\d+)\s*\*\s*"


def _resolve(settings: Settings, name: str) -> Path:
    return (settings.grader_folder / Path(name).expanduser()).resolve()


def _json_grader(settings: Settings, schema: str) -> Grader:
    """Check against a schema's file, or else against the answer's fields."""
    return JsonSchemaGrader.from_file(_resolve(settings, schema)) if schema else JsonFieldsGrader()


def _math_grader(settings: Settings, _: str) -> Grader:
    """Run equivalence.py as a user's grader, so that it can be killed at its deadline."""
    require_extra("math_verify", "math", "--grader math")
    script = str(Path(__file__).parent / "builtin" / "equivalence.py")
    grader = UserGrader(["python", script, "grade"], settings)
    grader.key = "math/1"
    grader.unmetered = None
    grader.opens_files = False
    return grader


def _rubric_grader(settings: Settings, text: str) -> Grader:
    """Take the expectations from `text`, or from the file that it names."""
    is_file_name = re.fullmatch(r"[^\n]{1,200}\.(md|txt)", text)
    is_file = is_file_name and (" " not in text or _resolve(settings, text).is_file())
    if is_file:
        return RubricGrader(markdown_expectations(read_text(_resolve(settings, text))), settings)
    return RubricGrader(parse_expectations(text), settings)


def _test_grader(settings: Settings, command: str) -> Grader:
    requirements = read_text(settings.requirements) if settings.requirements else None
    software = [settings.image, requirements]
    return HiddenTestsGrader(command, settings.grader_folder, settings.grader_timeout, software)


# To add a built-in grader, subclass `Grader` (or `TextGrader`, if the reply's text is all that it
# needs) and give it a row here. The key is how `--grader` spells it, with brackets around an
# optional argument. The value builds it from the settings and the text after the colon.
BUILT_IN: dict[str, Callable[[Settings, str], Grader]] = {
    "exact": lambda *_: ExactGrader(),
    "contains[:any]": lambda _, mode: ContainsGrader(mode),
    "regex[:PATTERN]": lambda _, pattern: RegexGrader(pattern),
    "numeric[:TOLERANCE]": lambda _, tolerance: NumericGrader(tolerance),
    "choice": lambda *_: ChoiceGrader(),
    "f1": lambda *_: TokenF1Grader(),
    "json[:SCHEMA]": _json_grader,
    "math": _math_grader,
    "workbook[:CELLS]": WorkbookGrader,
    "rubric[:TEXT]": _rubric_grader,
    "host": lambda settings, _: HostGrader(settings.out or Path()),
    "test:COMMAND": _test_grader,
    "cmd:COMMAND": lambda settings, command: UserGrader(["command", command], settings),
}


def load_grader(
    settings: Settings, format_grader: Callable[[], Grader | None] = lambda: None
) -> Grader:
    """Build the grader that the settings ask for, which may be a weighted sum of several.

    `format_grader` returns the one that comes with the tasks' format, if there is one.
    """
    if settings.trigger:
        return TriggerGrader(settings.trigger)
    if not re.match(WEIGHT, settings.grader):
        return _load_one(settings.grader, settings, format_grader)
    _, *terms = re.split(rf"(?:^|\s\+\s+){WEIGHT}", settings.grader)
    with ExitStack() as loaded:
        parts = []
        for weight, spec in zip(terms[::2], map(str.strip, terms[1::2]), strict=True):
            grader = loaded.enter_context(closing(_load_one(spec, settings, format_grader)))
            parts.append((float(weight), spec, grader))
        if not any(weight for weight, *_ in parts):
            raise BadInput(f"--grader {settings.grader} has no weight above 0. Give one some.")
        loaded.pop_all()  # all went well, so the parts stay open
    return WeightedGrader(parts)


def _fits(usage: str, name: str, argument: str) -> bool:
    """Return whether a key of `BUILT_IN` has this name, and allows the argument or its absence."""
    if re.split(r"[\[:]", usage)[0] != name:
        return False
    takes_argument = ":" in usage
    if argument.strip():
        return takes_argument
    return not takes_argument or "[" in usage


def _load_one(spec: str, settings: Settings, format_grader: Callable[[], Grader | None]) -> Grader:
    """Build one grader: a built-in, the format's own, or a Python file of the user's."""
    name, _, argument = spec.partition(":")
    for usage, build in BUILT_IN.items():
        if _fits(usage, name, argument):
            return build(settings, argument)
    if spec == OWN_GRADER and (grader := format_grader()):
        return grader
    if match := PYTHON_FILE.fullmatch(spec):
        if not (file := _resolve(settings, match[1])).is_file():
            raise BadInput(f"The grader {file} does not exist. Give its path to --grader.")
        return UserGrader(["python", str(file), match[2] or "grade"], settings)
    raise BadInput(
        f"--grader {spec} is not known. Use FILE.py[:FUNCTION], {', '.join(BUILT_IN)}, or a sum "
        'such as "0.7*f1 + 0.3*contains".'
    )
