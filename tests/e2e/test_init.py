"""`burnish init` writes settings that work."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from burnish import BadInput
from burnish.core.config import read_settings_file, resolve_settings
from burnish.project.init import write_config
from burnish.project.install import install_skills
from testkit.project import SKILL
from tests.support.repositories import Shop


def settings_for(folder=Path(), **given):
    config, text, _ = write_config(folder, given, force=True)
    resolve_settings(read_settings_file(config), {})
    return yaml.safe_load(text)


@pytest.mark.subprocess
def test_a_folder_goes_from_init_to_a_score(project):
    project.write("scoring/check: it.py", "def grade(output, expected): return output == expected")
    project.write("package.json", '{"name": "not tasks"}')
    project.write("node_modules/x/SKILL.md", SKILL)
    project.write("questions.txt.csv", "question\nOnly one\n")
    project.write("results.csv", "input,output\n" + "a,b\n" * 99)
    install_skills(project.path, [], force=False)
    told = project.cli("init", "--model=openai/scripted", "--max-tokens=8").stdout
    assert "also found: results.csv, questions.txt.csv" in told and told.endswith(
        "Next: burnish check\n"
    )
    assert yaml.safe_load(project.read("burnish.yaml")) == {
        "tasks": "tasks.csv",
        "skill": "colours",
        "grader": "scoring/check: it.py",
        "model": "openai/scripted",
        "max_tokens": 8,
    }
    assert project.json("eval", "--base-url", project.settings["base_url"])["score"] == 0.25
    assert "pass --force" in project.cli("init", status=2).stderr


def test_a_skills_own_evals_are_judged_in_folds(project):
    (project.path / "tasks.csv").unlink()
    project.write(".claude/skills/another/SKILL.md", SKILL.replace("colours", "another"))
    project.write("colours/evals/files/a.txt", "")
    evals = [
        {"id": n, "prompt": f"Job {n}", "expected_output": "Prose", "files": ["evals/files/a.txt"]}
        for n in range(12)
    ]
    project.write("colours/evals/evals.json", json.dumps({"skill_name": "colours", "evals": evals}))
    assert settings_for() == {
        "tasks": "colours/evals/evals.json",
        "skill": "colours",
        "grader": "host",
        "solver": "agent",
        "folds": 3,
    }
    assert "12: in 3 folds" in project.cli("check").stdout

    (project.path / "burnish.yaml").unlink()
    project.write("sizes/SKILL.md", SKILL.replace("colours", "sizes"))
    project.write("sizes/evals/evals.json", '[{"prompt": "Go", "expected_output": "Prose"}]')
    assert settings_for() == {"tasks": "."}


def test_trigger_queries_a_harness_and_split_files_are_recognised(project):
    project.write("a/skills/colours/SKILL.md", SKILL)
    project.write("a/skills/sizes/SKILL.md", SKILL.replace("colours", "sizes"))
    project.write("a/queries.json", json.dumps([{"query": "Hue?", "should_trigger": True}]))
    assert settings_for(Path("a")).items() >= {"skill": "skills", "trigger": "colours"}.items()

    project.write("b/bot/agent.py", "async def solve(input): ...")
    for split in ("train", "test"):
        project.write(f"b/data/{split}.csv", f"input,expected\n{split},x\n")
    assert settings_for(Path("b")) == {"tasks": "data", "grader": "exact", "harness": "bot"}


def test_with_no_tasks_it_says_why_each_file_would_not_do(project):
    shutil.rmtree("colours")
    project.write("tasks.csv", "subject,team\nPrinter,hardware\n")
    with pytest.raises(BadInput, match=r"(?s)No tasks.*tasks\.csv.*subject, team"):
        write_config(Path(), {}, force=False)
    assert not Path("burnish.yaml").exists()


def test_the_only_column_beside_the_input_is_the_answer_unless_its_name_says_otherwise(project):
    for folder, column in (("a", "queue"), ("b", "ticket_id")):
        project.write(f"{folder}/rows.csv", f"message,{column}\nPrinter,x\nWifi,y\nPay,z\n")
    assert settings_for(Path("a"))["expected_column"] == "queue"
    assert "expected_column" not in settings_for(Path("b"))


def test_a_known_format_keeps_its_own_grader_and_task_folders_are_one_source(project):
    project.write("a/train.jsonl", '{"question": "How many?", "answer": "2 + 2\\n#### 4"}\n')
    assert settings_for(Path("a")) == {"tasks": "train.jsonl"}
    for name in ("one", "two"):
        project.write(f"b/jobs/{name}/instruction.md", name)
        project.write(f"b/jobs/{name}/expected.txt", "1")
        project.write(f"b/jobs/{name}/data.csv", "input,expected\na,b\nc,d\ne,f\n")
        project.write(f"b/jobs/{name}/ReferenceSolution.java", "")
    assert settings_for(Path("b")) == {"tasks": "jobs", "grader": "exact", "solver": "agent"}
    assert (
        "ReferenceSolution.java" in project.json("check", "--config=b/burnish.yaml")["warnings"][0]
    )


def test_the_template_that_the_rows_can_fill_is_found_with_them(project):
    project.write("app/.claude/skills/deploy/SKILL.md", SKILL)
    project.write("app/prompts/greet.txt", "Greet {{name}}")
    project.write("app/prompts/route.txt", "Route {ticket} for {customer}")
    project.write("app/system_prompt.md", "Be brief.")
    project.write("app/data/rows.csv", "ticket,customer,label\nPrinter,Ann,hardware\n")
    found = {"tasks": "data/rows.csv", "prompt": "prompts/route.txt", "grader": "exact"}
    assert settings_for(Path("app")) == found
    assert "ticket + customer" in project.cli("check", "--config=app/burnish.yaml").stdout


def test_a_project_with_an_entry_file_is_the_harness(project):
    project.write("web/package.json", "{}")
    project.write("web/src/entry.ts", "export async function solve(input: string) {}")
    project.write("web/src/prompt.md", "Be brief.")
    project.write("web/sudoku.py", "def solve(grid): ...")
    project.write("web/evals.csv", "input,expected\na,b\n")
    harness = {"harness": ".", "entry": "src/entry.ts:solve"}
    assert settings_for(Path("web")) == {"tasks": "evals.csv", "grader": "exact"} | harness


def test_a_repository_with_a_skill_and_no_rules_is_asked_for_the_skills_tasks(project):
    shop = Shop(project.path / "shop")
    shop.write(".claude/skills/colours/SKILL.md", SKILL)
    with pytest.raises(BadInput, match=r"for the skill colours.* pass --rules"):
        settings_for(shop.path)
    assert settings_for(shop.path, rules="shop/AGENTS.md")["tasks"] == "burnish-tasks"


def test_a_repository_is_mined_for_its_rules(project):
    shop = Shop(project.path / "shop")
    shop.write("pyproject.toml", "")
    shop.write("tests/cases.csv", "input,expected\na,b\n")
    shop.write("CLAUDE.md", "@AGENTS.md\n")
    shop.write("AGENTS.md", "Run the tests.\n")
    assert project.json("init", "shop")["next"] == "burnish mine shop --config shop/burnish.yaml"
    mining = {"tasks": "burnish-tasks", "test_command": "pytest -q", "solver": "agent"}
    assert yaml.safe_load(shop.read("burnish.yaml")) == mining | {"rules": "AGENTS.md"}

    shop.write("examples.csv", "input,expected\na,b\n")
    assert settings_for(shop.path)["tasks"] == "examples.csv"
    assert settings_for(shop.path, rules="shop/NEW.md") == mining | {"rules": "NEW.md"}
