"""A candidate as parts that can be left out: skills, sections, examples, files, harness changes."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

from markdown_it import MarkdownIt

from burnish.core.skill import EXAMPLE, FRONTMATTER, PROSE, skills_in
from burnish.core.study_results import PartKind
from burnish.core.text import decode, one_line
from burnish.core.tree import File, Tree, inside, size_of, under
from burnish.models.prices import BYTES_PER_TOKEN

NEARBY = 3  # lines: changes that are closer than twice this are one change


class Cut(NamedTuple):
    """Other text for a stretch of a file's characters."""

    path: str
    start: int
    end: int
    instead: str = ""


@dataclass(frozen=True)
class Part:
    name: str
    kind: PartKind
    cuts: tuple[Cut, ...] = ()
    files: tuple[tuple[str, File | None], ...] = ()  # what each becomes; None is removed

    @property
    def paths(self) -> set[str]:
        return {cut.path for cut in self.cuts} | {path for path, _ in self.files}


def parts_of(candidate: Tree, earlier: Tree | None, runs_code: bool) -> list[Part]:
    """A harness's parts are its changes since an `earlier` candidate."""
    parts: list[Part] = []
    for name, files in skills_in(candidate).items():
        parts += _skill_parts(name, under(f"skills/{name}", files), runs_code)
    if earlier is not None:
        parts += _changes(*(under("harness", inside("harness", t)) for t in (earlier, candidate)))
    seen = Counter[str]()
    for place, part in enumerate(parts):
        seen[part.name] += 1
        if seen[part.name] > 1:
            parts[place] = replace(part, name=f"{part.name} ({seen[part.name]})")
    return parts


def without(candidate: Tree, parts: list[Part]) -> Tree:
    tree: dict[str, File | None] = dict(candidate)
    cuts = sorted((cut for part in parts for cut in part.cuts), reverse=True)
    for path in {cut.path for cut in cuts}:
        file = candidate[path]
        text = decode(file.data)
        for cut in (cut for cut in cuts if cut.path == path):
            text = text[: cut.start] + cut.instead + text[cut.end :]
        newline = "\r\n" if b"\r\n" in file.data else "\n"
        tree[path] = file._replace(data=text.replace("\n", newline).encode())
    tree |= (change for part in parts for change in part.files)
    return {path: file for path, file in tree.items() if file}


def tokens_between(smaller: Tree, larger: Tree) -> int:
    return round((size_of(larger) - size_of(smaller)) / BYTES_PER_TOKEN)


def _skill_parts(name: str, files: Tree, runs_code: bool) -> Iterator[Part]:
    yield Part(name, "skill", files=tuple((path, None) for path in files))
    manifest = f"skills/{name}/SKILL.md"
    text = decode(files.get(manifest, File(b"")).data)
    examples = [match.span() for match in re.finditer(EXAMPLE.pattern + r"\n*", text, re.DOTALL)]
    for title, start, end in _sections(text, examples):
        # Examples are a part of their own, wherever they stand.
        ends = [start, *(at for span in examples if start <= span[0] < end for at in span), end]
        cuts = tuple(Cut(manifest, *span) for span in zip(ends[::2], ends[1::2], strict=True))
        yield Part(f"{name}: {one_line(title, 40)}", "section", cuts)
    if examples:
        cuts = tuple(Cut(manifest, *span) for span in examples)
        yield Part(f"{name}: worked examples", "examples", cuts)
    for path in sorted(files.keys() - {manifest}):
        # What the solver cannot see would look useless, and be pruned for that.
        if PROSE.fullmatch(path) or (runs_code and path.split("/")[2] in ("references", "scripts")):
            yield Part(path.removeprefix("skills/"), "file", files=((path, None),))


def _sections(text: str, examples: list[tuple[int, int]]) -> Iterator[tuple[str, int, int]]:
    """At the highest level with two headings or more; without any, paragraph by paragraph."""
    frontmatter = FRONTMATTER.match(text)
    for start, end in [*examples, *([frontmatter.span()] if frontmatter else [])]:
        text = text[:start] + re.sub(r"[^\n]", " ", text[start:end]) + text[end:]
    offsets = _offsets(_lines(text))
    blocks = [(t, t.map[0]) for t in MarkdownIt().parse(text) if t.level == 0 and t.map]
    levels = sorted(token.tag for token, _ in blocks if token.type == "heading_open")
    if len(levels) > 1:
        first, *rest = blocks
        blocks = [
            first,
            *(b for b in rest if b[0].type == "heading_open" and b[0].tag <= levels[1]),
        ]
    starts = [offsets[line] for _, line in blocks]
    # An example may end on the line where a section begins.
    starts = [next((end for start, end in examples if start <= at < end), at) for at in starts]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
        title, _, rest_of_it = text[start:end].partition("\n")
        if rest_of_it.strip() or not title.startswith("#"):  # a bare title says nothing
            yield title.strip("# "), start, end


def _changes(before: Tree, after: Tree) -> Iterator[Part]:
    for path in sorted({path for path, _ in before.items() ^ after.items()}):
        old, new = (_text_lines(tree.get(path)) for tree in (before, after))
        if not (old and new) or old == new:
            change = "changed" if path in before and path in after else "added"
            name = f"{path}, {change if path in after else 'removed'}"
            yield Part(name, "harness", files=((path, before.get(path)),))
            continue
        offsets = _offsets(new)
        for group in difflib.SequenceMatcher(None, old, new, False).get_grouped_opcodes(NEARBY):
            changed = [opcode for opcode in group if opcode[0] != "equal"]
            (_, old_start, _, start, _), (_, _, old_end, _, end) = changed[0], changed[-1]
            cut = Cut(path, offsets[start], offsets[end], "".join(old[old_start:old_end]))
            yield Part(f"{path}, changed at line {start + 1}", "harness", (cut,))


def _text_lines(file: File | None) -> list[str]:
    try:
        return _lines(decode(file.data, "utf-8-sig")) if file and b"\0" not in file.data else []
    except UnicodeDecodeError:
        return []


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _offsets(lines: Iterable[str]) -> list[int]:
    return list(accumulate(map(len, lines), initial=0))
