"""Reading Harbor's task folders, which needs no Docker."""

import re

import pytest

from burnish.core.errors import BadInput
from tests.support.harbor import write_task


def test_check_reads_a_folder_of_tasks_or_one_and_says_what_to_expect(project):
    canary = "<!-- a canary GUID -->\n\nDo it.\n"
    write_task(project, "plain", toml='[metadata]\nsplit="test"', files={"instruction.md": canary})
    write_task(project, "installs", test="apt-get install -y curl")
    write_task(project, "online", toml="[environment]\nallow_internet = true\nmemory = '2G'")
    write_task(project, "server", test="curl localhost:80")
    write_task(project, "novel", toml="[agent]\ncolour = 'red'")
    write_task(project, "heavy", toml="[environment]\ngpus = 1")
    checked = project.json("check", "--tasks=suite")

    ids = [task["id"] for task in checked["tasks"]]
    assert ids == ["installs", "novel", "online", "plain", "server"]
    assert checked["tasks"][3] | {"input": "Do it.\n", "split": "test"} == checked["tasks"][3]
    warnings = "\n".join(checked["warnings"])
    for cause in (
        r"^1 of 6 .*GPU \(heavy\)",
        r"^installs: tests/test\.sh .*download",
        r"^online: task\.toml .*network",
        r"^server: .*running",
        r"^novel: `agent\.colour` .*not used",
    ):
        assert re.search(cause, warnings, re.MULTILINE)

    project.write("burnish.yaml", "allow-host: a.example")
    one = project.json("check", "--tasks=suite/online")
    assert [task["id"] for task in one["tasks"]] == ["online"]
    assert "network" not in str(one["warnings"])


@pytest.mark.parametrize(
    ("toml", "files", "named"),
    [
        ("[[steps]]\nname = 'a'", {}, "several steps"),
        ("[[environment.mcp_servers]]\nname = 'a'", {}, "MCP servers"),
        ("[environment]\nos = 'windows'", {}, "the system windows"),
        ("[verifier]\nenvironment_mode = 'separate'", {}, "a separate verifier"),
        ("[verifier.environment]", {}, "a separate verifier"),
        ("[verifier.env]\nKEY = '${JUDGE_KEY}'", {}, "JUDGE_KEY without --pass-env"),
        ("", {"environment/docker-compose.yaml": ""}, "a compose file"),
        ("", {"environment/repo/.git/HEAD": ""}, "the name environment/repo/.git"),
        ("", {"tests/test.sh": None}, "has no tests/test.sh"),
        ("", {"environment/Dockerfile": None}, "has no environment/Dockerfile"),
        ("[agent", {}, "task.toml is not valid TOML"),
        ("[agent]\ntimeout_sec = 'soon'", {}, "task.toml, agent.timeout_sec"),
    ],
)
def test_what_cannot_run_is_refused_by_name(project, toml, files, named):
    write_task(project, toml=toml, files=files)
    with pytest.raises(BadInput, match=named):
        project.evaluate()


def test_the_chat_solver_is_refused(project):
    write_task(project)
    with pytest.raises(BadInput, match="Use --solver agent"):
        project.evaluate(solver="chat")
