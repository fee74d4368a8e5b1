"""Check that shop.json has the expected changes, given by path, and no others."""

import json
import re
from pathlib import Path
from typing import Any

START = Path(__file__).parent / "desk" / "shop.json"


def flatten(value: Any, path: str = "") -> dict[str, Any]:
    if not isinstance(value, dict) or not value:
        return {path: value}
    return {
        place: leaf
        for key, child in value.items()
        for place, leaf in flatten(child, f"{path}/{key}" if path else key).items()
    }


def comparable(path: str, value: Any) -> Any:
    """An address may differ in case, spacing and punctuation."""
    return re.sub(r"\W", "", str(value)).casefold() if path.endswith("/address") else value


def grade(workspace: Path, expected: dict[str, Any]) -> dict[str, Any]:
    wanted = flatten(json.loads(START.read_bytes())) | expected["changes"]
    try:
        found = flatten(json.loads((workspace / "shop.json").read_bytes()))
    except (OSError, ValueError, RecursionError) as error:
        return {"score": 0, "feedback": f"shop.json could not be read: {error}"}
    problems = [
        f"{path} is {found.get(path, 'unset')!r:.100}, and should "
        f"{'be' if path in expected['changes'] else 'have stayed'} {wanted.get(path, 'unset')!r}."
        for path in wanted | found
        if comparable(path, found.get(path)) != comparable(path, wanted.get(path))
    ]
    return {"score": int(not problems), "feedback": "\n".join(problems[:8]) or "Correct."}
