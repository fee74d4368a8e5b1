"""Whether a prompt can be sent as its user sends it: at the start, and after an edit."""

import re
from collections.abc import Collection, Iterator
from itertools import dropwhile

from burnish.adapters.base import TaskSet
from burnish.adapters.tables.columns import find_column
from burnish.adapters.tables.messages import is_chat
from burnish.agents.solvers.base import Solver
from burnish.agents.solvers.opening import SKILL_EXAMPLES_WARNING, chat_opening
from burnish.core.candidates import only_file, text_in
from burnish.core.errors import BadInput, some_of
from burnish.core.flattened_values import parse_flattened
from burnish.core.json_yaml import ParseError
from burnish.core.prompt_file import PromptFile, prompt_in
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.skill_format import documents_in, frontmatter_lines
from burnish.core.templates import Templates, is_format_string, names_in
from burnish.core.text import as_text
from burnish.core.tree import Tree
from burnish.skills import prompt as message

# As the chat templates of ChatML, Llama, Mistral and Gemma mark a turn.
CONTROL_TOKEN = re.compile(rb"<\|\w+\|>|\[/?INST\]|<(?:start|end)_of_turn>")


def starting_prompt(start: Tree, settings: Settings) -> PromptFile | None:
    """Return the start's prompt, or refuse a file that cannot be read as one."""
    try:
        return prompt_in(start)
    except ParseError as error:
        raise BadInput(error.message_for(settings.prompt)) from None


def require_fillable(prompt: PromptFile, task_set: TaskSet, templates: Templates) -> None:
    """Refuse a prompt that these tasks cannot fill in, or that would send their answers."""
    name = prompt.path.removeprefix("prompt/")
    columns = variables_of(task_set.tasks, templates)
    placeholders = templates.used_by(prompt, columns)
    for _, text in prompt.messages:
        for flaw in templates.flaws(text, columns):
            raise BadInput(f"In {name}, {flaw}. Make a column of the text that it gives.")
    if unknown := placeholders - columns:
        raise BadInput(
            f"In {name}, {_braced(unknown)} is no column of the tasks. Use one of: "
            f"{some_of(sorted(columns), 12)}. To send the file just as it is, give it as --skill."
        )
    if answers := {each for each in placeholders if _is_answer(each, task_set, templates)}:
        raise BadInput(
            f"In {name}, {_braced(answers)} would send each task's answer. Remove it, or name the "
            "real answer with --expected-column."
        )
    for task in task_set.tasks if len(placeholders) == 1 else ():
        if is_chat(parse_flattened(task.columns.get(min(placeholders)))):
            raise BadInput(
                f"In {name}, {_braced(placeholders)} is a conversation in {task.origin}, which is "
                "sent as turns. Remove it, and the rest is their system prompt."
            )


def prompt_warnings(prompt: PromptFile, task_set: TaskSet, templates: Templates) -> Iterator[str]:
    """Name what the user's app may make of the file, and Burnish does not."""
    name = prompt.path.removeprefix("prompt/")
    columns = variables_of(task_set.tasks, templates)
    if unfilled := _unfilled_fields(prompt, columns, templates):
        fields = some_of(f"{{{field}}}" for field in sorted(unfilled))
        yield f"In {name}, {fields} is no column of the tasks, so it is sent as it is written."
    used = templates.used_by(prompt, columns)
    if fields := some_of(
        sorted(f"${{{each}}}" for each in used if f"${{{each}}}" in prompt.source)
    ):
        yield f"In {name}, the $ of {fields} is sent too. If it is part of the field, remove it."
    if not prompt.is_list and frontmatter_lines(prompt.source):
        yield (
            f"The frontmatter of {name} is sent as text, and so is any mark of a role. If your app "
            "reads those, as Prompty and Dotprompt do, give a JSON or YAML list of messages."
        )
    if "system" in dropwhile(lambda role: role == "system", (m.role for m in prompt.messages)):
        yield f"In {name}, a system message follows another kind. It is sent first, with the rest."
    if prompt.other_keys:
        yield (
            f"Only the messages of {name} are used, and not its {some_of(prompt.other_keys)}. "
            "Give the model and its settings as flags."
        )


def prompt_problems(
    child: Tree, parent: Tree, tasks: list[Task], templates: Templates
) -> list[str]:
    """Return what in an edited prompt would break the app that loads it, for the evolver."""
    if not (old := prompt_in(parent)):
        return []
    try:
        new = prompt_in(child)
    except ParseError as error:
        return [error.message_for(old.path)]
    assert new, "its file cannot be removed"
    if flaws := list(templates.edit_flaws(old, new, tasks)):
        return [f"{old.path}: {flaw}" for flaw in flaws]
    columns = variables_of(tasks, templates)
    texts = [text for _, text in new.messages]
    problems = [flaw for text in texts for flaw in templates.flaws(text, columns)]
    before, after = (templates.used_by(each, columns) for each in (old, new))
    invented = after - before
    if any(is_format_string(text, columns) for _, text in old.messages):
        had, has = (_unfilled_fields(each, columns, templates) for each in (old, new))
        invented |= has - had
        if _escapes_braces(old, columns) and _has_bare_braces(new, columns):
            problems.append(message("bare-braces"))
    if lost := before - after:
        problems.append(message("lost-placeholders", names=some_of(sorted(lost))))
    if invented:
        problems.append(message("invented-placeholders", names=some_of(sorted(invented))))
    if not problems and _ending(old, columns, templates) != _ending(new, columns, templates):
        problems.append(message("moved-placeholders"))
    if new.other_keys != old.other_keys:
        problems.append(message("only-the-messages"))
    return [f"{old.path}: {problem}" for problem in problems]


def require_deliverable(start: Tree, task: Task, solver: Solver) -> None:
    """Refuse a prompt that this solver cannot send."""
    if why := why_undeliverable(start, task, solver):
        raise BadInput(f"{only_file('prompt', start)} cannot be sent: {why}.")


def why_undeliverable(candidate: Tree, task: Task, solver: Solver) -> str | None:
    """Return why this solver cannot send a candidate's prompt, if it cannot."""
    kind = solver.settings.solver_kind
    if not (prompt := prompt_in(candidate)) or solver.takes_turns:
        return None
    *earlier, last = solver.templates.messages(prompt, task)
    if prompt.examples or {each.role for each in earlier} - {"system"} or last.role != "user":
        return "this solver cannot be given earlier turns, so examples must be part of the text"
    if solver.kind and last.text != task.input:
        return "this framework puts the task itself, so the prompt can have no placeholders"
    if kind.uses_gateway and earlier:
        return "a coding agent has its own system prompt, and takes standing text as --rules"
    return None


def shipping_warnings(
    final: Tree, start: Tree, tasks: list[Task], takes_turns: bool = True
) -> Iterator[str]:
    """Say what an app must do with the evolved text that it did not do with its own."""
    if takes_turns and has_gained_turns(final, start):
        yield SKILL_EXAMPLES_WARNING
    is_mined = any("solution_commit" in task.columns for task in tasks)
    if is_mined and text_in("rules", final) != text_in("rules", start):
        yield (
            "The rules were learned from older commits. Before you apply them, check that each "
            "still holds in today's code, and that none states one task's requirements."
        )
    if tokens := sorted(_control_tokens(final) - _control_tokens(start)):
        yield (
            f"The result holds a chat template's control tokens: {some_of(tokens)}. It will work "
            "as measured only on a server that passes them to this model unescaped. For real "
            "turns, start from a skill, or from a prompt that is a JSON or YAML list of messages."
        )
    old, new = prompt_in(start), prompt_in(final)
    if not (old and new) or old == new:
        return
    name = new.path.removeprefix("prompt/")
    if new.examples:
        yield (
            f"{name} was tested with its <worked-example> blocks sent as earlier turns, and will "
            "not work as measured if it is sent as one text. Send each as a user's and an "
            "assistant's message, or start from a JSON or YAML list of messages, which holds turns."
        )
    columns = variables_of(tasks, Templates())
    was_format = any(is_format_string(text, columns) for _, text in old.messages)
    if was_format and _has_bare_braces(new, columns):
        yield f"{name} now has braces that are no fields. If you use str.format, double them."


def has_gained_turns(final: Tree, start: Tree) -> bool:
    """Return whether the skills have worked examples now, and had none."""
    return bool(chat_opening(final).turns and not chat_opening(start).turns)


def _control_tokens(candidate: Tree) -> set[str]:
    files = documents_in(candidate).values()
    return {token.decode() for file in files for token in CONTROL_TOKEN.findall(file.data)}


def variables_of(tasks: list[Task], templates: Templates) -> set[str]:
    """Return the names that a placeholder can have."""
    return {name for task in tasks for name in templates.variables(task)}


def _ending(prompt: PromptFile, columns: set[str], templates: Templates) -> str:
    """Return what a request ends with: the task's input, or a message of the prompt's own."""
    if not templates.asks(prompt, columns):
        return "input"
    return [role or "user" for role, _ in prompt.messages if role != "system"][-1]


def _is_answer(name: str, task_set: TaskSet, templates: Templates) -> bool:
    if any(
        each.holds_answer(name) or find_column([each.expected or ""], name)
        for each in task_set.columns
    ):
        return True
    if task_set.columns:  # in a table, the user has said which column it is
        return False
    return all(
        task.expected and as_text(templates.variables(task).get(name)) == as_text(task.expected)
        for task in task_set.tasks
    )


def _unfilled_fields(prompt: PromptFile, columns: set[str], templates: Templates) -> set[str]:
    """Return the names in single braces that are no columns. Double braces may be escapes."""
    texts = "\n".join(text for _, text in prompt.messages)
    return {
        name
        for name in set(names_in(prompt)) - templates.used_by(prompt, columns)
        if name.isidentifier() and texts.count(f"{{{name}}}") > texts.count(f"{{{{{name}}}}}")
    }


def _escapes_braces(prompt: PromptFile, columns: Collection[str]) -> bool:
    return any("{{" in text and is_format_string(text, columns) for _, text in prompt.messages)


def _has_bare_braces(prompt: PromptFile, columns: Collection[str]) -> bool:
    texts = [text for _, text in prompt.messages if Templates().placeholders(text, columns)]
    return not all(is_format_string(text, columns) for text in texts)


def _braced(names: Collection[str]) -> str:
    return some_of(f"{{{{{name}}}}}" for name in sorted(names))
