"""A new provider, solver or evolver is one module and one row. This module adds one of each."""

import pytest

import burnish
from burnish.agents.solvers.base import Solver
from burnish.core.records import Attempt, Message, Usage
from burnish.core.text import decode
from burnish.core.tree import text_file
from burnish.evolver.edit.editors.base import Editor, EditResult
from burnish.kinds.evolvers import EVOLVERS, EvolverKind
from burnish.kinds.providers import CHAT, PROVIDERS, ProviderKind
from burnish.kinds.solvers import SOLVERS, SolverKind
from burnish.models.base import Request
from testkit.project import SKILL_PATH


class Parrot:
    """A model that repeats the last word of a message."""

    apis = ()

    def __init__(self, role):
        self.role = role

    def can_call_tools(self):
        return False

    async def complete(self, request, timeout):
        word = request.messages[-1].text.split()[-1]
        return Message(role="assistant", text=word, usage=Usage(input=10, output=1))

    async def close(self):
        pass


class Skimmer(Solver):
    """Tells the model the first word of the task that the skill has a rule for."""

    async def _solve(self, candidate, task, state):
        skill = decode(candidate.files["skills/colours/SKILL.md"].data)
        known = [word for word in task.input.split() if f"RULE {word}\n" in skill]
        message = Message(role="user", text=f"Say {known[0] if known else 'nothing'}")
        reply = await state.model.complete(Request("", [message], shared=0), timeout=60)
        return Attempt(output=reply.text)


class RuleAdder(Editor):
    """Adds a rule for the answer of each task that failed."""

    description = "a rule adder"

    @classmethod
    async def open(cls, context, train, role_skill):
        return cls()

    async def edit(self, request):
        files = request.workspace.writable
        failed = sorted({each.task.expected for each in request.scores.tasks if each.failed})
        skill = decode(files[SKILL_PATH].data) + "".join(f"RULE {name}\n" for name in failed)
        return EditResult(files | {SKILL_PATH: text_file(skill)}, f"Added {len(failed)} rules.")


@pytest.fixture
def rows(monkeypatch):
    parrot = ProviderKind(clients=(f"{__name__}:Parrot",), has_list_prices=False)
    skimmer = SolverKind(implementation=f"{__name__}:Skimmer", described_as="chat")
    monkeypatch.setitem(PROVIDERS, "parrot", parrot)
    monkeypatch.setitem(SOLVERS, "skimmer", skimmer)
    monkeypatch.setitem(EVOLVERS, "adder", EvolverKind(implementation=f"{__name__}:RuleAdder"))


NEW = {"model": "parrot/grey", "solver": "skimmer", "evolver": "adder"}


def test_one_row_each_takes_a_new_provider_solver_and_evolver_to_a_verdict(project, rows):
    result = project.run(**NEW, base_url=None, rounds=1, price="1,1")

    assert (result.verdict, result.test.baseline, result.test.evolved) == ("improved", 0.25, 1)
    assert [each.explanation for each in result.rounds] == ["Added 3 rules."]
    assert result.spent.attempts == 12 + 2 * 24
    assert result.spent.usd == pytest.approx(result.spent.attempts * 11e-6)
    assert not project.provider.calls
    assert "a rule adder" in project.cli("run", "--plan", *project.flags(**NEW)).stdout


@pytest.mark.parametrize("setting", NEW)
def test_without_its_row_each_is_refused(project, setting):
    with pytest.raises(burnish.BadInput, match=f"--{setting} {NEW[setting]}"):
        project.run(**{setting: NEW[setting]})


def test_a_provider_that_speaks_a_known_api_needs_only_its_row(project, monkeypatch):
    address = f"{project.provider.url}/v1"
    row = ProviderKind(clients=(CHAT,), address=address, has_list_prices=False)
    monkeypatch.setitem(PROVIDERS, "acme", row)
    with pytest.raises(burnish.BadInput, match="ACME_API_KEY"):
        project.evaluate(model="acme/scripted", base_url=None)

    monkeypatch.setenv("ACME_API_KEY", "made-up")
    assert project.evaluate(model="acme/scripted", base_url=None).score == 0.25
