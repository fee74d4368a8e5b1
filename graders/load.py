"""From the `--grader` value to a grader."""

import re
from pathlib import Path

from burnish.core.errors import BadInput
from burnish.core.settings import Settings
from burnish.core.text import read_text
from burnish.graders.base import Grader
from burnish.graders.exact import Exact
from burnish.graders.hidden_tests import HiddenTests
from burnish.graders.host import HostJudge
from burnish.graders.pool import UserGrader
from burnish.graders.trigger import Trigger

BUILT_IN = {"exact": Exact}
PYTHON = re.compile(r"(.+\.py)(?::(\w+))?")


def load_grader(settings: Settings) -> Grader:
    named = settings.grader
    if settings.trigger:
        return Trigger(settings.trigger)
    if named == "host":
        return HostJudge(settings.out or Path())
    if named in BUILT_IN:
        return BUILT_IN[named]()
    directory = settings.directory if settings.directory.is_dir() else Path.cwd()
    if named.startswith("test:") and named[5:].strip():
        needs = settings.requirements and read_text(settings.requirements)
        return HiddenTests(
            named[5:], directory.resolve(), settings.grader_timeout, [settings.image, needs]
        )
    if named.startswith("cmd:") and named[4:].strip():
        arguments = ["command", named[4:]]
    elif match := PYTHON.fullmatch(named):
        file = (directory / Path(match[1]).expanduser()).resolve()
        if not file.is_file():
            raise BadInput(f"The grader {file} does not exist. Give its path to --grader.")
        arguments = ["python", str(file), match[2] or "grade"]
    else:
        raise BadInput(
            f"--grader {named} is not known. Use {', '.join(BUILT_IN)}, host, FILE.py, "
            "FILE.py:FUNCTION, cmd:COMMAND or test:COMMAND."
        )
    return UserGrader(arguments, directory, settings.grader_timeout, settings.patience)
