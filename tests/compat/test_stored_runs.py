"""A run folder opens in every later release. If these fail, migrate: never remake the folders."""

import csv
import json
import shutil

import pytest

from burnish.core.ledger import SCHEMA_VERSION
from testkit.project import SKILL
from tests.support.stored_runs import RUNS, teach

pytestmark = pytest.mark.parametrize("version", range(1, SCHEMA_VERSION + 1))


def unpack(project, version, status):
    """Far from the files that it was made from."""
    shutil.rmtree("colours")
    (project.path / "tasks.csv").unlink()
    shutil.unpack_archive(RUNS / f"format-{version}-{status}.zip", project.out)


def test_a_finished_run_is_read_by_every_command(project, version):
    unpack(project, version, "finished")
    then, now = json.loads(project.read("run/result.json")), project.json("status", "run")
    assert (now["verdict"], now["strategy"], now["test"]["gain"]) == ("improved", "evo2", 0.25)
    for name in ("test", "spent"):
        assert then[name].items() <= now[name].items()
    assert [each["gate"] for each in now["decisions"]] == ["the ranking"]
    assert "\n+RULE green\n" in project.cli("diff", "run").stdout

    project.cli("report", "run", "--out=new.html")
    assert "<title>Improved" in project.read("new.html")
    assert "Taught one more colour." in project.read("new.html")
    table = project.cli("report", "run", "--format=csv").stdout
    assert len(list(csv.DictReader(table.splitlines()))) == now["spent"]["attempts"] == 72

    assert project.json("export", "run", "--out=rows.jsonl")["rows"] == 4
    assert "RULE green" in project.read("rows.jsonl")
    project.cli("apply", "run", "--to=applied")
    (applied,) = (project.path / "applied").rglob("SKILL.md")
    assert applied.read_text(encoding="utf-8") == SKILL + "RULE green\n"
    assert project.resume().final == then["final"] and not project.provider.calls


def test_a_paused_run_goes_on_from_its_last_step_and_buys_nothing_again(project, version):
    unpack(project, version, "paused")
    before = project.json("status", "run")
    assert (before["status"], before["spent"]["attempts"]) == ("paused", 24)

    project.evolve = teach
    result = project.resume(base_url=project.settings["base_url"])
    assert (result.verdict, result.strategy, result.test.evolved) == ("improved", "evoskill", 1)
    assert [each.train_score for each in result.rounds] == [0.25, 0.5, 0.75]
    assert len(project.solver_calls) == 12 + 2 * 24 == result.spent.attempts - 24
    assert [call.messages[-1].role for call in project.evolver_calls] == ["tool", "user", "tool"]
    assert result.spent.usd == pytest.approx(before["spent"]["usd"] + project.billed(1e-6))
