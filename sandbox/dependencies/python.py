"""The Python packages that a project depends on, less its own."""

import posixpath
import re
import sys
import tempfile
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from packaging.specifiers import SpecifierSet

from burnish.core.errors import BadInput
from burnish.core.text import decode, digest
from burnish.core.tree import Tree, text_file, write_tree
from burnish.sandbox.dependencies.declared import Declared, declared_in, reading
from burnish.sandbox.packages import UV, TargetPlatform, pip_install, run_installer

FOR_TESTS = ("dev", "develop", "test", "tests", "testing")  # names of extras and groups
REQUIREMENTS_FOR_TESTS = re.compile(
    r"requirements[-_./](dev|tests?|testing)\.txt|(dev|tests?)[-_/]requirements\.txt"
)
NAMED = re.compile(r"(?P<name>\w[\w.-]*)\s*(?:\[(?P<extras>.*?)\])?\s*(?:[<>=!~;(]|$)")
INCLUDED = re.compile(r"(?:(?P<limits>-c|--constraint)|-r|--requirement)[ =]*(?P<path>\S+)")
LOCAL = re.compile(
    r"(?:(?:-e|--editable)[ =]*)?(?:[\w.-]+(?:\[.*?\])?\s*@\s*)?(?:file:(?://)?)?"
    r"(?P<path>(?:[./]|[\w.-]+/)[^\[#;]*?)\s*(?:\[(?P<extras>.*?)\])?\s*(?:[#;].*)?"
)
REMEDY = "Correct it, or list the packages yourself in a file for --requirements."


@dataclass(frozen=True)
class PythonPackages:
    """Packages to install: those of a `uv.lock`, or else those of a requirements file."""

    name: str  # of the files that declare them
    content: str
    files: Tree = field(compare=False)  # all that uv is shown
    export: tuple[str, ...] | None = None  # the options that choose from the lock, if there is one

    @classmethod
    def read(
        cls, files: Tree, dev: bool, runner: str | None = None
    ) -> tuple["PythonPackages | None", list[Declared]]:
        """Return the packages that a project needs, if it needs any, and its own packages."""
        top = declared_in(files, ".")
        if top and "uv.lock" in files and "pyproject.toml" in files:
            return cls._locked(files, top, dev)
        wanted = _Wanted(files)
        if top:
            wanted.add_own(".", FOR_TESTS if dev else ())
            for group in FOR_TESTS if dev else ():
                wanted.add_lines(top.groups.get(group, []), top, ".")
        listed = [
            path
            for path in sorted(files)
            if path == "requirements.txt" or (dev and REQUIREMENTS_FOR_TESTS.fullmatch(path))
        ]
        for path in listed:
            wanted.add_file(path)
        if runner and not wanted.has(runner):
            wanted.add_lines([runner], Declared("."), ".")
        own = list(wanted.own.values())
        if not wanted.lines:
            return None, own
        texts = {
            "requirements.txt": wanted.lines,
            "constraints.txt": wanted.limits + _poetry_pins(files),
            # A dependency may depend on the project in turn, and would bring a published copy.
            "overrides.txt": [f"{each.name}; os_name == 'none'" for each in own if each.name],
        }
        shown = {name: text_file("\n".join(lines)) for name, lines in texts.items()}
        declaring = [name for name in ("pyproject.toml", "setup.cfg", "setup.py") if name in files]
        source = " and ".join(declaring[:1] + listed) or "the test command"
        return cls(source, digest(texts), shown), own

    @classmethod
    def _locked(
        cls, files: Tree, top: Declared, dev: bool
    ) -> tuple["PythonPackages", list[Declared]]:
        own = {".": top}
        with reading("uv.lock"):
            for package in tomllib.loads(decode(files["uv.lock"].data)).get("package", []):
                for kind in package["source"].keys() & {"editable", "directory", "virtual"}:
                    folder = package["source"][kind]
                    own[folder] = _own_package(files, folder, "uv.lock")
        export = ["--no-default-groups"]
        for name in FOR_TESTS if dev else ():
            export += [f"--group={name}"] * bool(top.groups.get(name))
            export += [f"--extra={name}"] * (name in top.extras)
        paths = ["uv.lock", *(posixpath.normpath(f"{each}/pyproject.toml") for each in own)]
        shown = {path: files[path] for path in paths if path in files}
        content = digest({path: decode(file.data) for path, file in shown.items()}, export)
        return cls("uv.lock", content, shown, tuple(export)), list(own.values())

    @property
    def cache_key(self) -> str:
        return self.content

    def install(self, target: TargetPlatform, into: Path) -> None:
        """Install the packages into a folder, from a copy of the files that has no code."""
        with tempfile.TemporaryDirectory(prefix="burnish-install-") as name:
            scratch = Path(name)
            write_tree(scratch, self.files)
            options = ["-r", "requirements.txt", "-c", "constraints.txt"]
            options += ["--overrides", "overrides.txt"]
            if self.export:
                options = ["-r", self._export_lock(self.export, scratch, target)]
            pip_install(self.name, options, scratch, target, into, REMEDY)

    def _export_lock(self, options: tuple[str, ...], folder: Path, target: TargetPlatform) -> str:
        """Write the lock in a form that can be installed for the target, and return its name."""
        lock = tomllib.loads(decode(self.files["uv.lock"].data))
        # It lists no wheels for other Pythons than the project's. Those get only its versions.
        has_wheels = target.python in SpecifierSet(lock.get("requires-python", ""))
        file = folder / ("pylock.toml" if has_wheels else "requirements.txt")
        command = [*UV, "export", "--quiet", "--frozen", "--no-emit-local", *options]
        command += ["--python", sys.executable, "-o", file.name]
        run_installer(self.name, command + ([] if has_wheels else ["--no-hashes"]), folder, REMEDY)
        # uv would hold this line against its own Python, and not the target's.
        file.write_bytes(re.sub(rb"(?m)^requires-python =.*", b"", file.read_bytes()))
        return file.name


@dataclass
class _Wanted:
    """Gathers requirements. One that names a package of the project's own adds that one's."""

    files: Tree
    lines: list[str] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)  # constraints
    own: dict[str, Declared] = field(default_factory=dict)  # by folder
    _seen: set[object] = field(default_factory=set)

    def has(self, name: str) -> bool:
        matches = filter(None, map(NAMED.match, self.lines))
        return any(_canonical(match["name"]) == name for match in matches)

    def add_own(self, folder: str, extras: Iterable[str], named_in: str = "") -> None:
        if folder not in self.own:
            self.own[folder] = _own_package(self.files, folder, named_in)
            self.add_lines(self.own[folder].requires, self.own[folder], folder)
        package = self.own[folder]
        for extra in map(str.strip, extras):
            if (folder, extra) not in self._seen:
                self._seen.add((folder, extra))
                self.add_lines(package.extras.get(extra, []), package, folder)

    def add_file(self, path: str, as_limits: bool = False) -> None:
        if path not in self.files:
            raise BadInput(f"The project's requirements include {path}, which it lacks. {REMEDY}")
        if path in self._seen:
            return
        self._seen.add(path)
        text = re.sub(r"\\\r?\n", " ", decode(self.files[path].data))
        lines = re.sub(r"(^|\s)#.*|\s--hash[ =]\S+", "", text, flags=re.MULTILINE).splitlines()
        if as_limits:
            self.limits += lines
        else:
            self.add_lines(lines, Declared("."), posixpath.dirname(path))

    def add_lines(self, lines: Iterable[str], owner: Declared, folder: str) -> None:
        """Add an owner's requirements. `folder` is where the files that they include lie."""
        for line in filter(None, (str(line).strip() for line in lines)):
            if (match := INCLUDED.match(line)) and "://" not in line:
                self.add_file(_inside(folder, match["path"]), bool(match["limits"]))
            elif match := LOCAL.fullmatch(line):
                extras = (match["extras"] or "").split(",")
                self.add_own(_inside(owner.folder, match["path"]), extras, "The requirements")
            elif (match := NAMED.match(line)) and (home := self._home_of(match["name"], owner)):
                self.add_own(home, (match["extras"] or "").split(","), "pyproject.toml")
            elif line not in self.lines:
                self.lines.append(line)

    def _home_of(self, name: str, owner: Declared) -> str | None:
        """Return the folder of a package, if it is one of the project's own."""
        name = _canonical(name)
        for package in self.own.values():
            if _canonical(package.name) == name:
                return package.folder
        source = next((v for key, v in owner.sources.items() if _canonical(key) == name), None)
        if source is None:
            return None
        if "path" in source:
            return _inside(owner.folder, source["path"])
        for path in sorted(self.files) if "workspace" in source else ():
            folder, file = posixpath.split(path)
            member = declared_in(self.files, folder or ".") if file == "pyproject.toml" else None
            if member and _canonical(member.name) == name:
                return member.folder
        raise BadInput(
            f"pyproject.toml takes {name} from a source of its own. Run `uv lock`, or list the "
            "packages yourself in a file for --requirements."
        )


def _own_package(files: Tree, folder: str, named_in: str) -> Declared:
    if package := declared_in(files, folder):
        return package
    raise BadInput(
        f"{named_in}: {folder} is no package inside the project. List the packages in a file for "
        "--requirements, where a path may lead anywhere."
    )


def _poetry_pins(files: Tree) -> list[str]:
    """Return the versions in poetry.lock, for the packages of which it has only one."""
    if "poetry.lock" not in files:
        return []
    with reading("poetry.lock"):
        locked = tomllib.loads(decode(files["poetry.lock"].data)).get("package", [])
        names = [each["name"] for each in locked]
        return [f"{e['name']}=={e['version']}" for e in locked if names.count(e["name"]) == 1]


def _inside(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
