"""The flags that commands share. Each is a setting's name, whose value the settings check.

A group decides which commands take its flags, and their panel in `--help`: see each command's
`with_flags`. `run` takes TASKS, START, SOLVER, EVOLVER, GOAL, SANDBOX and LIMITS, and `eval` all
but EVOLVER and GOAL. TASKS, START and SANDBOX are what `check` takes too.
"""

from pathlib import Path

from burnish.cli.options import Flag
from burnish.kinds import one_of
from burnish.kinds.coding_agents import CODING_AGENTS
from burnish.kinds.providers import model_forms
from burnish.kinds.strategies import STRATEGIES

TASKS = {
    "tasks": Flag(
        "PATH",
        "Your tasks: a CSV, Excel, JSONL, JSON or YAML file with an input and an expected answer "
        "in each row, or a folder of tasks.",
    ),
    "grader": Flag(
        "GRADER",
        "What scores an answer: a built-in (exact, contains, numeric, json, rubric and more), "
        "your function as FILE.py, or cmd:COMMAND.",
        default="exact, or the format's own",
    ),
    "format": Flag(
        "NAME", "The benchmark or framework whose layout the tasks have.", default="detected"
    ),
    "input_column": Flag(
        "NAME", "The column with the input. Name several as a,b.", default="detected"
    ),
    "expected_column": Flag("NAME", "The column with the expected answer.", default="detected"),
    "include": Flag("GLOB", "Use only the tasks whose id matches.", list[str]),
    "exclude": Flag("GLOB", "Leave out the tasks whose id matches.", list[str]),
    "limit": Flag("N", "Use only a random sample of this many tasks."),
    "sound_only": Flag("", "Leave out the tasks in which `check --oracle` found a fault.", bool),
    "score_range": Flag("WORST,BEST", "The scale of your grader's scores.", default="0,1"),
    "test_fraction": Flag(
        "SHARE",
        "The share of tasks held out for the test, of those with no `split` of their own.",
        default="0.5",
    ),
    "folds": Flag("K", "Cross-validate: search K times, so that every task is tested once."),
    "seed": Flag("N", "The seed of the split and of --limit.", default="0"),
}
# What is measured and improved, and what runs it.
START = {
    "prompt": Flag(
        "FILE",
        "Your prompt: a system prompt, a template with {{column}}, or a list of messages in "
        "JSON or YAML.",
        Path,
    ),
    "skill": Flag(
        "PATH",
        "Your skill: a folder with a SKILL.md, a folder of such folders, or one Markdown file.",
    ),
    "harness": Flag(
        "PATH",
        "Your own app or agent, as a project's folder or one file. Implies `--solver harness`.",
    ),
    "rules": Flag(
        "FILE",
        "A coding agent's standing instructions, such as AGENTS.md. The file need not exist yet.",
    ),
    "solver": Flag(
        "SOLVER",
        "What attempts the tasks: chat (one model call), agent (a model with a shell), harness "
        f"(your program), or the coding agent {one_of(CODING_AGENTS)}.",
        default="chat",
    ),
    "trigger": Flag(
        "NAME",
        "Score whether this skill is activated for the right requests. Only its description may "
        "change.",
    ),
    "pick_prompt": Flag("N", "Which prompt of a promptfoo suite to use, by number or label."),
    "keep_task_skills": Flag(
        "", "Also give the solver the skills that come with a Harbor task.", bool
    ),
}
SOLVER = {
    "model": Flag("MODEL", f"The model that solves the tasks: {model_forms()}."),
    "base_url": Flag("URL", "The address of the model's server.", default="the provider's"),
    "entry": Flag(
        "ENTRY",
        "How to call your harness: FILE:FUNCTION in Python, TypeScript or JavaScript, or "
        "cmd:COMMAND.",
        default="agent.py:solve",
    ),
    "harness_columns": Flag(
        "COLUMNS",
        "Other columns to give your harness, as a,b. It never gets the answer.",
        list[str],
    ),
    "max_tokens": Flag(
        "N",
        "The most tokens in one reply, thinking included.",
        default="32000, or 256 for a local/ model",
    ),
    "temperature": Flag(
        "T", "The solver's temperature.", default="the provider's, or 0 for a local/ model"
    ),
    "repeats": Flag(
        "N",
        "Attempts at each task.",
        default="3; 1 in `eval`, and in a run or ablation of a local/ model at temperature 0",
    ),
    "pass_at": Flag("SCORE", "The score at which an attempt counts as passed.", default="1"),
    "judge": Flag(
        "MODEL",
        "The model that grades by a rubric, and rules on suspected cheating.",
        default="--model",
    ),
    "judge_repeats": Flag(
        "N",
        "How many times the judge grades each attempt. More than one shows how consistent it is.",
        default="1",
    ),
    "embedder": Flag("MODEL", "The embedding model, for promptfoo assertions such as `similar`."),
}
EVOLVER = {
    "evolver": Flag(
        "EVOLVER",
        f"Who makes the edits: a model; {one_of(CODING_AGENTS)} in a sandbox; host (the coding "
        "agent that you are working in); examples (adds worked examples, with no model); or "
        "cmd:COMMAND.",
        default="--model",
    ),
    "evolver_model": Flag(
        "MODEL", "The model of a coding agent that is the evolver.", default="--model"
    ),
    "evolver_base_url": Flag("URL", "The address of the server of the evolver's model."),
    "strategy": Flag(
        "NAME",
        f"How the search chooses what to edit and keep: {', '.join(STRATEGIES)}, or your own "
        "as FILE.py:FUNCTION.",
        default="auto, or evoskill with `--evolver examples`",
    ),
    "rounds": Flag(
        "N",
        "Rounds of scoring and editing.",
        default="3 for auto and evoskill, and up to 20 for others",
    ),
    "brief": Flag("TEXT", "Anything that you want to tell the evolver."),
    "reference": Flag("PATH", "A document or folder for the evolver to read.", list[str]),
    "feedback": Flag(
        "KIND",
        "What the evolver sees of each grade: full (the expected answer and the grader's "
        "comments) or pass-fail.",
        default="full, or pass-fail for darwinx",
    ),
    "editable": Flag("GLOB", "Only the files that match may change.", list[str]),
    "frozen": Flag("GLOB", "The files that match may not change.", list[str]),
    "warm_start": Flag(
        "RUN", "Begin the search from an earlier run's result and its evolver's notes."
    ),
    "teacher": Flag(
        "MODEL",
        "For darwinx: a stronger model that demonstrates the tasks that the solver always fails.",
    ),
    "evolver_steps": Flag("N", "The most model calls in one edit.", default="60"),
    "evolver_timeout": Flag("SECONDS", "The longest that one edit may take.", default="1800"),
    "trial_attempts": Flag(
        "N",
        "How many attempts the evolver may spend on trying its drafts, in each edit.",
        default="10 or more, by what they cost",
    ),
    "test_now": Flag("", "End the search now, and test the best version so far.", bool),
    "no_audit": Flag("", "Do not check attempts for cheating.", bool),
    "no_holdout": Flag(
        "",
        "Hold out no tasks but those marked as test. You get a training score, and no verdict.",
        bool,
    ),
}
GOAL = {
    "goal": Flag(
        "GOAL",
        "What counts as better: score, or cost (cheaper, and as good within --margin).",
        default="score",
    ),
    "margin": Flag(
        "SHARE", "The loss of score that still counts as being as good.", default="0.05"
    ),
    "baseline_model": Flag(
        "MODEL",
        "Test your start on this model and the result on --model, to see if a cheaper one will do.",
    ),
    "guard": Flag(
        "NAME",
        "A metric of your grader's that must not fall on any test task. If it does, the verdict "
        "is `blocked`.",
        list[str],
    ),
    "max_length": Flag(
        "N", "The most characters of prose that an edit may leave, in all its files."
    ),
    "test_repeats": Flag("N", "Attempts at each task in the test.", default="--repeats"),
}
SANDBOX = {
    "sandbox": Flag(
        "KIND",
        "Where code that a model wrote runs: auto, docker, bwrap, or none (unconfined, on this "
        "machine).",
        default="auto",
    ),
    "subscription": Flag(
        "",
        "Run your installed coding agent on its own login, with no API key and no sandbox.",
        bool,
    ),
    "image": Flag("IMAGE", "The sandbox's Docker image. burnish:office has tools for documents."),
    "requirements": Flag(
        "FILE", "Packages to install in the sandbox: a requirements.txt, or a project's manifest."
    ),
    "memory": Flag("SIZE", "The memory of each sandbox.", default="2G"),
    "disk": Flag(
        "SIZE",
        "The disk space in each sandbox's working folder, and as much again in its /tmp.",
        default="256M",
    ),
    "max_kept": Flag(
        "SIZE", "How much of the files that an attempt leaves is kept and graded.", default="32M"
    ),
    "allow_host": Flag(
        "HOST[:PORT]", "A host that the solver may reach from the sandbox.", list[str]
    ),
    "allow_test_host": Flag(
        "HOST[:PORT]", "A host that only a Harbor task's tests may reach.", list[str]
    ),
    "allow_model": Flag("MODEL", "Another model that your harness may call.", list[str]),
    "pass_env": Flag("NAME", "An environment variable to pass to the solver.", list[str]),
}
LIMITS = {
    "budget": Flag("DOLLARS", "A hard cap on all spending."),
    "price": Flag(
        "IN,OUT",
        "Dollars per million input and output tokens, for a model whose price is not known.",
    ),
    "max_attempts": Flag("N", "A hard cap on the solver's attempts."),
    "timeout": Flag("SECONDS", "The longest that one attempt may take.", default="600"),
    "attempt_calls": Flag("N", "The most model calls in one attempt.", default="50"),
    "attempt_tokens": Flag(
        "N", "The most tokens in one attempt, input and output together.", default="2000000"
    ),
    "grader_timeout": Flag(
        "SECONDS", "The longest that grading one attempt may take.", default="60"
    ),
    "concurrency": Flag(
        "N",
        "The most attempts at once.",
        default="16, rising to 96 if the server keeps up; 64 for a local/ model; in sandboxes, "
        "2 for each core, from 4 to 16",
    ),
    "patience": Flag(
        "SECONDS", "How long to retry a failing service before pausing.", default="90"
    ),
    "allow_missing": Flag(
        "", "Go on without the attempts that a failing service never answered.", bool
    ),
    "executor": Flag("KIND", "Where attempts run: local, or ray for a cluster.", default="local"),
    "ray_address": Flag("HOST:PORT", "The head of a Ray cluster. Implies `--executor ray`."),
}
# For `check`: the grader's test, and what its judge and its reference solutions need.
ORACLE = {
    "oracle": Flag(
        "",
        "Also check that each task's reference solution passes, and that doing nothing fails.",
        bool,
    ),
    "model": Flag("MODEL", "The judge's model, if --judge is not given."),
    **{
        name: (SOLVER | LIMITS)[name]
        for name in (
            *("judge", "base_url", "judge_repeats", "pass_at", "budget", "price"),
            *("timeout", "grader_timeout", "concurrency", "patience"),
        )
    },
}
# The settings that `init` can write into burnish.yaml.
INIT = {
    "prompt": Flag("FILE", "The prompt to improve.", default="found by its name"),
    "rules": Flag(
        "FILE", "The rules to improve, such as AGENTS.md, on tasks from the git history."
    ),
} | {
    name: (SOLVER | EVOLVER | LIMITS)[name]
    for name in ("model", "base_url", "max_tokens", "evolver", "budget")
}
# For `adapt`: the benchmark as it is, and who writes its plugin.
BENCHMARK = {
    "tasks": Flag("PATH", "Your data: a file or folder, in any form."),
    "grader": Flag("PATH", "The file or folder with the code that scores an answer."),
    "brief": Flag("TEXT", "What the benchmark is, in your own words."),
    "reference": Flag("PATH", "A document that explains the benchmark.", list[str]),
}
ADAPTER = {
    "evolver": Flag(
        "EVOLVER", "Who writes the plugin: host, a model, a coding agent or cmd:COMMAND."
    ),
    "rounds": Flag("N", "How many tries it gets at passing the checks.", default="3"),
    "model": Flag("MODEL", "The model that writes it, if --evolver names none."),
    **{
        name: (SOLVER | EVOLVER | SANDBOX | LIMITS)[name]
        for name in (
            *("base_url", "evolver_model", "evolver_base_url", "evolver_steps"),
            *("evolver_timeout", "sandbox", "subscription", "image", "requirements"),
            *("budget", "price", "grader_timeout", "concurrency", "patience"),
        )
    },
}
CONFIG = {"config": Flag("FILE", "The settings file.", default="burnish.yaml, if there is one")}
NEW_CONFIG = {"config": Flag("FILE", "A file of settings that replace the run's stored ones.")}
OUT = {
    "out": Flag("FOLDER", "The folder for the results.", default="a new one under burnish-runs/")
}
SPLIT = {"split": Flag("SPLIT", "Score only the train, val or test tasks.", default="all")}

ABLATION = {
    "split": Flag("SPLIT", "Use only the train or the val tasks.", default="both"),
    "margin": Flag("SHARE", "The most score that the pruned version may lose.", default="0.05"),
    "no_holdout": Flag(
        "", "Also use the tasks that a run would hold out, unless they are marked as test.", bool
    ),
}
CONTRACT = {
    "contract": Flag(
        "FILE",
        "The file that lists the tasks that must stay solved.",
        default="burnish-contract.json",
    ),
    "split": Flag("SPLIT", "With --write, use only the train, val or test tasks."),
    "junit": Flag("FILE", "Also write the outcome as JUnit XML."),
}
