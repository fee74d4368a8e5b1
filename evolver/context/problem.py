"""The tasks, start and grader: whole for a command, and without the test for a search."""

from dataclasses import dataclass
from hashlib import sha256

from burnish.core.candidates import Candidate
from burnish.core.records import Task
from burnish.core.tree import File, Tree
from burnish.evolver.context.inputs import Inputs
from burnish.graders.base import Grader


@dataclass(frozen=True)
class Problem:
    """Everything that the user brought, the test tasks included."""

    inputs: Inputs
    start: Candidate
    grader: Grader


@dataclass(frozen=True)
class SearchProblem:
    """What one search is built from. It holds no test task, so none can reach the evolver."""

    start: Candidate  # the user's own, which the test compares with
    root: Candidate  # where the search begins: the start, or that of --warm-start
    grader: Grader
    train: list[Task]
    validation: list[Task]  # may be scored, and never shown to the evolver
    reference: Tree  # from --reference
    lessons: Tree  # from --warm-start
    # One folder of hidden tests may serve every task. The evolver is not shown the files that a
    # held-out task also has, which are known here only by `file_hash`.
    withheld: frozenset[bytes]


def file_hash(file: File) -> bytes:
    return sha256(file.data).digest() + bytes([file.executable])
