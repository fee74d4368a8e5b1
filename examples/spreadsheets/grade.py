"""Check that the wanted cells are right, and that the rest of the workbook is as it was."""

from datetime import datetime
from pathlib import Path
from typing import Any

from openpyxl import load_workbook

HALF_A_CENT = 0.00501


def read(path: Path) -> dict[str, dict[str, Any]]:
    """Each sheet's filled cells, by address."""
    with path.open("rb") as file:
        sheets = {}
        for sheet in load_workbook(file, read_only=True).worksheets:
            sheet.reset_dimensions()
            cells = (cell for row in sheet.iter_rows() for cell in row)
            sheets[sheet.title] = {
                c.coordinate: c.value for c in cells if c.value not in (None, "")
            }
        return sheets


def matches(found: Any, wanted: Any) -> bool:
    if type(found) in (int, float) and type(wanted) in (int, float):
        return bool(wanted - HALF_A_CENT <= found <= wanted + HALF_A_CENT)
    return bool(found == wanted)


def show(value: Any) -> str:
    if isinstance(value, datetime):
        return f"the date {value}".removesuffix(" 00:00:00")
    if isinstance(value, str):
        if value.startswith("="):
            return f"the formula {value[:60]}"
        return f"the text {value[:60]!r}"
    return "nothing" if value is None else str(value)[:60]


def grade(workspace: Path, expected: dict[str, Any], task: dict[str, Any]) -> dict[str, Any]:
    source = Path(__file__).parent / task["files"][0]
    before = read(source)
    try:
        after = read(workspace / source.name)
    except Exception as error:  # openpyxl has no one exception for a corrupt file
        return {"score": 0, "feedback": f"{source.name} could not be read: {error}"}

    answers = {
        address: datetime.fromisoformat(value["date"]) if isinstance(value, dict) else value
        for address, value in expected["cells"].items()
    }
    problems = []
    for name in dict.fromkeys([expected["sheet"], *before]):
        if name not in after:
            problems.append(f"There is no sheet called {name}.")
            continue
        asked = answers if name == expected["sheet"] else {}
        wanted = before.get(name, {}) | asked
        for address in wanted | after[name]:
            found, right = after[name].get(address), wanted.get(address)
            if found == right or (address in asked and matches(found, right)):
                continue
            problem = f"{name}!{address} holds {show(found)}, and should hold {show(right)}."
            if address not in asked and name in before:
                problem += " That cell was to be left alone."
            elif str(found).startswith("="):
                problem += " Write values: nothing recalculates formulas."
            problems.append(problem)

    if len(problems) > 6:
        problems[5:] = [f"There are {len(problems) - 5} more problems."]
    return {"score": int(not problems), "feedback": "\n".join(problems) or "Correct."}
