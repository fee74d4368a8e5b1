"""The result of `verify` as JUnit XML: one case for the pass rate, and one for each task."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from burnish.core.errors import BadInput
from burnish.core.study_results import VerifyResult
from burnish.core.text import printable, read_bytes, write_atomically

COUNTED_TAGS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def write_junit(path: Path | None, result: VerifyResult) -> None:
    """Write the result to `path`, if one is given. Another kind of file there is not replaced."""
    if path is None:
        return
    if path.exists() and (existing := read_bytes(path)).strip() and b"<testsuite" not in existing:
        raise BadInput(f"{path} is not JUnit XML, and would be lost. Name another --junit.")
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="burnish verify")

    def add_case(group: str, name: str, outcome: str | None, message: str, text: str = "") -> None:
        element = SubElement(suite, "testcase", classname=f"burnish.{group}", name=_xml_safe(name))
        if outcome:
            SubElement(element, outcome, message=_xml_safe(message)).text = _xml_safe(text)

    if change := result.change:
        add_case(
            "contract", "pass rate", "failure" if change.ci95[1] < 0 else None, change.in_words
        )
    else:
        add_case("contract", "pass rate", "error", result.reason or "The check has not finished.")
    for check in result.checks:
        outcome = {"held": None, "missing": "skipped"}.get(check.state, "failure")
        fields = (name for name in ("input", "output", "why") if check[name])
        text = "\n\n".join(f"{name.title()}:\n{check[name]}" for name in fields)
        add_case("tasks", check.id, outcome, f"{check.state}: {check.counts}", text)
    for name, tag in COUNTED_TAGS.items():
        suite.set(name, str(len(list(suite.iter(tag)))))
    indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n')


def _xml_safe(text: str) -> str:
    """Replace the characters that XML forbids even when they are escaped."""
    return printable(text).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")
