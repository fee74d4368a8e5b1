"""The `math` grader. It runs in a worker like a user's own, since algebra can take for ever."""

from math_verify import parse, verify


def grade(output: str, expected: object) -> dict[str, object]:
    answer = str(expected)
    is_marked = any(mark in answer for mark in ("$", "\\boxed", "\\(", "\\["))
    # The worker has the deadline, and the library's own relies on Unix signals.
    wanted = parse(answer if is_marked else f"${answer}$", parsing_timeout=None)
    if not wanted:
        raise ValueError(f"the answer {answer[:80]!r} cannot be read as maths")
    is_bare = "\n" not in output.strip() and " " not in output.strip() and "$" not in output
    given = parse(f"${output.strip()}$" if is_bare else output, parsing_timeout=None)
    if not given:
        return {"score": 0, "feedback": "No final answer was found. Put it in \\boxed{}."}
    if verify(wanted, given, timeout_seconds=None):
        return {"score": 1}
    return {"score": 0, "feedback": f"Its answer was read as {str(given[-1])[:200]}."}
