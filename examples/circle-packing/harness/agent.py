"""Equal circles on a grid, six to a row."""

import json


def solve(input: str) -> str:
    radius = 1 / 12
    cells = [divmod(n, 6) for n in range(26)]
    return json.dumps([[(2 * x + 1) * radius, (2 * y + 1) * radius, radius] for y, x in cells])
