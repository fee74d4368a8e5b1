"""Score a packing by the sum of its radii."""

import json
import math
from itertools import combinations
from typing import Any

COUNT = 26
TOLERANCE = 1e-9
BOUND = math.sqrt(COUNT / math.pi)  # the sum if equal circles could cover the whole square


def fault(circles: Any) -> str | None:
    if not isinstance(circles, list):
        return "The output should be a list: [[x, y, r], ...]."
    if len(circles) != COUNT:
        return f"There should be {COUNT} circles, not {len(circles)}."
    for n, circle in enumerate(circles):
        match circle:
            case [float(x), float(y), float(r)] if all(map(math.isfinite, circle)):
                if r < 0:
                    return f"Circle {n} has a negative radius."
                if (overhang := r - min(x, y, 1 - x, 1 - y)) > TOLERANCE:
                    return f"Circle {n} leaves the square by {overhang:.3g}."
            case _:
                return f"Circle {n} should be three finite numbers: [x, y, r]."
    for (m, a), (n, b) in combinations(enumerate(circles), 2):
        if (overlap := a[2] + b[2] - math.dist(a[:2], b[:2])) > TOLERANCE:
            return f"Circles {m} and {n} overlap by {overlap:.3g}."
    return None


def grade(output: str) -> dict[str, Any]:
    try:
        circles = json.loads(output, parse_int=float)
    except (ValueError, RecursionError) as error:
        return {"score": 0, "feedback": f"The output is not JSON: {error}"}
    if problem := fault(circles):
        return {"score": 0, "feedback": problem}
    total = sum(r for _, _, r in circles)
    return {"score": total / BOUND, "feedback": f"A valid packing. The radii sum to {total:.6f}."}
