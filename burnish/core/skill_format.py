"""The Agent Skills format, and the worked examples that a skill may hold."""

import re
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from burnish.core.candidates import CANDIDATE_FOLDERS, is_standing_text
from burnish.core.json_yaml import ParseError, load_yaml
from burnish.core.text import decode, one_line
from burnish.core.tree import File, Tree, files_in_folder

SKILL_NAME = re.compile(r"(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*")
FRONTMATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
EXAMPLE = re.compile(
    r"<worked-example>\s*<input>((?:(?!<worked-example>).)*?)</input>\s*"
    r"<output>((?:(?!<worked-example>).)*?)</output>\s*</worked-example>",
    re.DOTALL,
)
PROSE = re.compile(r"skills/[^/]+/(SKILL|references/.+)\.md")
FOR_PEOPLE = ("LICENSE*", "NOTICE*", "README*", "CHANGELOG*")
MAX_DESCRIPTION_LENGTH = 1024
MAX_FRONTMATTER_LENGTH = 65_536


class Example(NamedTuple):
    """A worked example. As a string it has the form in which a skill holds it."""

    input: str
    output: str

    def __str__(self) -> str:
        return (
            f"<worked-example>\n<input>{self.input}</input>\n"
            f"<output>{self.output}</output>\n</worked-example>"
        )


def skills_in(candidate: Tree) -> dict[str, Tree]:
    """Return each skill's files, by the skill's name."""
    skills = files_in_folder("skills", candidate)
    names = sorted({path.split("/")[0] for path in skills if "/" in path})
    return {name: files_in_folder(name, skills) for name in names}


def skill_documents(candidate: Tree) -> Tree:
    """Return each skill's SKILL.md, followed by its Markdown references."""
    return {path: candidate[path] for path in sorted(candidate) if PROSE.fullmatch(path)}


def is_document(path: str) -> bool:
    """Return whether a candidate's file is text that is meant to be sent to the model."""
    return bool(PROSE.fullmatch(path)) or is_standing_text(path)


def documents_in(candidate: Tree) -> Tree:
    """Return the prompt, the rules and the skills' documents."""
    return {path: candidate[path] for path in sorted(candidate) if is_document(path)}


def prose_length(candidate: Tree) -> int:
    """Return the characters in a candidate's documents and text files: what --max-length limits."""
    paths = (p for p in candidate if is_document(p) or p.lower().endswith((".md", ".txt")))
    return sum(len(decode(candidate[path].data)) for path in paths)


def without_frontmatter(text: str) -> str:
    """Return a SKILL.md without its frontmatter."""
    return FRONTMATTER.sub("", text, count=1)


def frontmatter_lines(text: str) -> int:
    """Return the number of lines that a document's frontmatter takes up."""
    match = FRONTMATTER.match(text)
    return match[0].rstrip("\n").count("\n") + 1 if match else 0


def is_manifest(path: str) -> bool:
    """Return whether a candidate's file is a skill's own SKILL.md."""
    return bool(re.fullmatch(r"skills/[^/]+/SKILL\.md", path))


def is_for_people(path: str) -> bool:
    """Return whether a file is one that no solver is expected to open, such as a licence."""
    return any(fnmatch(path.rpartition("/")[2], pattern) for pattern in FOR_PEOPLE)


def examples_in(text: str) -> list[Example]:
    return [Example(question.strip(), answer.strip()) for question, answer in EXAMPLE.findall(text)]


def without_examples(text: str) -> str:
    return re.sub(EXAMPLE.pattern + r"\s*", "", text, flags=re.DOTALL)


def with_examples(text: str, examples: Iterable[Example], newline: str = "\n") -> str:
    """Append examples, leaving every character of `text` as it is."""
    added = "".join(f"\n{example}\n" for example in examples)
    return text + (added if text.endswith("\n") else "\n" + added).replace("\n", newline)


def declared_name(text: str) -> str | None:
    """Return the `name` in a SKILL.md's frontmatter, if it has a valid one."""
    try:
        name = _frontmatter(text).get("name")
    except ValueError:
        return None
    return name if isinstance(name, str) and SKILL_NAME.fullmatch(name) else None


def _description(text: str) -> str:
    try:
        description = _frontmatter(text).get("description")
    except ValueError:
        return ""
    return one_line(description, MAX_DESCRIPTION_LENGTH) if isinstance(description, str) else ""


def catalogue_of(candidate: Tree) -> dict[str, str]:
    """Return each skill's description, by the skill's name."""
    skill_files = {name: files.get("SKILL.md") for name, files in skills_in(candidate).items()}
    return {name: _description(decode(file.data)) for name, file in skill_files.items() if file}


def apart_from_description(candidate: Tree, name: str) -> object:
    """Return a value that is equal for valid candidates that differ only in that description."""
    files = dict(candidate)
    text = decode(files.pop(f"skills/{name}/SKILL.md", File(b"")).data)
    try:
        return files, without_frontmatter(text).strip(), _frontmatter(text) | {"description": None}
    except ValueError:
        return files, without_frontmatter(text).strip(), None


def _is_in_place(path: str) -> bool:
    """Return whether a file is in one of a candidate's folders, and under skills/ in a skill's."""
    folder, slash, _ = path.partition("/")
    if folder == "skills":
        return bool(re.match(r"skills/[^/]+/", path))
    return bool(slash) and folder in CANDIDATE_FOLDERS


def problems_in(candidate: Tree) -> list[str]:
    """List everything that would stop an agent from loading these skills. Extra keys are fine."""
    problems = [
        f"{path}: every file belongs in a skill's folder, skills/<name>/"
        for path in candidate
        if not _is_in_place(path)
    ]
    if unreadable := undecodable_paths(candidate):
        return problems + [f"{path}: this is not UTF-8 text" for path in unreadable]
    for name, files in skills_in(candidate).items():
        problems += [
            f"skills/{name}/SKILL.md: {problem}" for problem in _skill_problems(name, files)
        ]
    return problems


def undecodable_paths(candidate: Tree) -> list[str]:
    """List the paths of the documents that cannot be decoded."""
    paths = []
    for path, file in documents_in(candidate).items():
        try:
            decode(file.data)
        except UnicodeDecodeError:
            paths.append(path)
    return paths


def _skill_problems(name: str, files: Tree) -> Iterable[str]:
    if "SKILL.md" not in files:
        yield "the file is missing (links are not kept)"
        return
    text = decode(files["SKILL.md"].data)
    examples = examples_in(text)
    if text.count("<worked-example>") != len(examples) or not all(map(all, examples)):
        yield "each <worked-example> must hold one <input> and then one <output>, neither empty"
    try:
        fields = _frontmatter(text)
    except ValueError as error:
        yield str(error)
        return
    if fields.get("name") != name or not SKILL_NAME.fullmatch(name):
        yield "`name` must equal the folder's name: up to 64 lower-case letters, digits and hyphens"
    description = fields.get("description")
    if (
        not isinstance(description, str)
        or not 0 < len(description.strip()) <= MAX_DESCRIPTION_LENGTH
    ):
        yield f"`description` must be text of 1 to {MAX_DESCRIPTION_LENGTH} characters"


def _frontmatter(text: str) -> dict[str, object]:
    """Parse the frontmatter, or raise `ValueError` with what is wrong."""
    if not (match := FRONTMATTER.match(text)):
        raise ValueError("it has no frontmatter: `name` and `description` between two --- lines")
    if len(match[1]) > MAX_FRONTMATTER_LENGTH:
        raise ValueError(
            f"the frontmatter is over {MAX_FRONTMATTER_LENGTH:,} characters; shorten it"
        )
    try:
        fields = next(iter(load_yaml(match[1], str)), None)
    except ParseError as error:
        raise ValueError(f"in the frontmatter, {error}") from None
    return fields if isinstance(fields, dict) else {}


def is_in_an_agents_folder(skill: Path | None) -> bool:
    """Return whether a skill is where a coding agent loads it from, such as `.claude/skills`."""
    return bool(skill and re.search(r"(^|/)\.\w+/skills(/|$)", skill.as_posix()))
