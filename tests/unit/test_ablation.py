"""The parts that `ablate` leaves out, and its decisions in a simulation."""

import asyncio
from statistics import fmean

import pytest

from burnish.core.tree import text_file
from burnish.evolver.studies.parts import parts_of, without_parts
from testkit import study_simulation as simulation
from testkit.project import SKILL

HEAD = SKILL.removesuffix("RULE red\n")
PATH = "skills/colours/SKILL.md"


EXAMPLE = "<worked-example>\n<input>\n## Asked\n</input>\n<output>a</output>\n</worked-example>\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize(
    "pieces",
    [
        ["# Title\n\nFirst.\n\n", "## A\n\n```\n## code\n```\n\n### Under\n\nx\n\n", "## B\n\né\n"],
        ["No headings.\n\n", "- a\n\n- list\n\n", "Last.\n"],
        ["A\n===\n\na\n\n", "B\n===\n\nb\n", EXAMPLE],
    ],
    ids=["headings", "paragraphs", "examples"],
)
def test_a_part_leaves_the_rest_as_it_was(pieces, newline):
    def skill(kept):
        return {PATH: text_file((HEAD + "".join(kept)).replace("\n", newline))}

    whole, *parts = parts_of(skill(pieces), None, runs_code=False)
    assert [without_parts(skill(pieces), [part]) for part in parts] == [
        skill(other for other in pieces if other != piece) for piece in pieces
    ]
    assert without_parts(skill(pieces), parts) == skill([])
    assert without_parts(skill(pieces), [whole, *parts]) == {}


def test_a_file_is_a_part_only_if_the_solver_can_see_it():
    names = ("SKILL.md", "references/a.md", "scripts/b.py", "LICENSE")
    tree = {f"skills/colours/{name}": text_file(HEAD) for name in names}
    assert [[part.name for part in parts_of(tree, None, code)] for code in (False, True)] == [
        ["colours", "colours/references/a.md"],
        ["colours", "colours/references/a.md", "colours/scripts/b.py"],
    ]


def test_in_simulation_it_finds_the_one_section_that_matters():
    runs = [asyncio.run(simulation.ablate(0.2, 0, seed)) for seed in range(30)]
    assert all(run.found and run.lost == 0 for run in runs)
    assert fmean(run.flagged for run in runs) <= 0.2 < fmean(run.offered for run in runs)
