"""A check as JUnit XML: one case for the pass rate, and one for each task."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from burnish.core.errors import BadInput
from burnish.core.study_results import VerifyResult
from burnish.core.text import printable, read_bytes, write_atomically

COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def write_junit(path: Path | None, result: VerifyResult) -> None:
    if path is None:
        return
    if path.exists() and (held := read_bytes(path)).strip() and b"<testsuite" not in held:
        raise BadInput(f"{path} is not JUnit XML, and would be lost. Name another --junit.")
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="burnish verify")

    def case(group: str, name: str, outcome: str | None, message: str, text: str = "") -> None:
        element = SubElement(suite, "testcase", classname=f"burnish.{group}", name=_legal(name))
        if outcome:
            SubElement(element, outcome, message=_legal(message)).text = _legal(text)

    if change := result.change:
        case("contract", "pass rate", "failure" if change.ci95[1] < 0 else None, change.in_words)
    else:
        case("contract", "pass rate", "error", result.reason or "The check has not finished.")
    for check in result.checks:
        outcome = {"held": None, "missing": "skipped"}.get(check.state, "failure")
        told = (name for name in ("input", "output", "why") if check[name])
        text = "\n\n".join(f"{name.title()}:\n{check[name]}" for name in told)
        case("tasks", check.id, outcome, f"{check.state}: {check.counts}", text)
    for name, tag in COUNTED.items():
        suite.set(name, str(len(list(suite.iter(tag)))))
    indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n')


def _legal(text: str) -> str:
    """XML forbids these even when escaped."""
    return printable(text).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")
