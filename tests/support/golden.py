"""Compare a value with its file in `tests/compat/golden/`, which the released code wrote.

A difference means that stored runs, prompts or the public interface have changed. If that is
intended, rewrite the files and read their diff:

    BURNISH_REWRITE_GOLDEN=1 pytest tests/compat --slow
"""

import difflib
import hashlib
import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import yaml

GOLDEN = Path(__file__).parents[1] / "compat" / "golden"
Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Dumper(yaml.SafeDumper):
    """Writes text of several lines as a block."""

    def represent_text(self, text):
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)

    def ignore_aliases(self, data):
        return True


Dumper.add_representer(str, Dumper.represent_text)


def as_yaml(value):
    return yaml.dump(value, Dumper=Dumper, allow_unicode=True, sort_keys=False, width=10_000)


def is_rewriting():
    return bool(os.environ.get("BURNISH_REWRITE_GOLDEN"))


def read_golden(name):
    file = GOLDEN / f"{name}.yaml"
    return yaml.load(file.read_text(encoding="utf-8"), Loader) if file.exists() else {}


def write_golden(name, value):
    file = GOLDEN / f"{name}.yaml"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(as_yaml(value).encode())


def assert_golden(name, value, entry=None):
    """Assert that `value` is what the file `name` holds, or holds under `entry`."""
    __tracebackhide__ = True
    value = json.loads(json.dumps(value))
    if is_rewriting():
        write_golden(name, value if entry is None else read_golden(name) | {entry: value})
    pinned = read_golden(name) if entry is None else read_golden(name).get(entry)
    if value != pinned:
        lines = (as_yaml(each).splitlines() for each in (pinned, value))
        diff = "\n".join(difflib.unified_diff(*lines, f"golden/{name}.yaml", "now", lineterm=""))
        raise AssertionError(f"{entry or name} has changed:\n{diff}")


def without_repeats(value, seen=None):
    """Keep each long part once. A later copy becomes a note with its opening and its hash."""
    seen = set() if seen is None else seen
    text = json.dumps(value, sort_keys=True)
    if len(text) > 70 and text in seen:
        return f"(again {hashlib.sha256(text.encode()).hexdigest()[:8]}) {text[:24]}"
    seen.add(text)
    if isinstance(value, dict):
        return {key: without_repeats(value[key], seen) for key in value}
    if isinstance(value, list):
        return [without_repeats(each, seen) for each in value]
    return value


def query(folder, sql):
    """Read a run's ledger with none of Burnish's code."""
    with closing(sqlite3.connect(Path(folder, "ledger.sqlite"))) as ledger:
        return ledger.execute(sql).fetchall()


def stored_inputs(folder):
    return json.loads(query(folder, "SELECT record FROM inputs ORDER BY id")[-1][0])
