"""What `doctor` prints."""

from itertools import groupby

from burnish.core.doctor_results import DoctorResult
from burnish.core.text import dollars

PURPOSES = {"judge": "   (for rubrics, and for attempts that look like cheating)"}


def describe_doctor(result: DoctorResult) -> str:
    """List the checks under their roles, and say whether a run can start."""
    lines = []
    for (role, model), findings in groupby(result.checks, lambda each: (each.role, each.model)):
        lines += ["", f"{role}: {model}{PURPOSES.get(role, '')}" if role else "this machine"]
        lines += [f"  {each.status:<8} {each.check:<12} {each.detail}" for each in findings]
    lines += ["", *(f"Warning: {warning}" for warning in result.warnings)]
    if result.spent.usd:
        lines.append(f"The checks cost {dollars(result.spent.usd)}.")
    if result.ok:
        lines.append("Nothing here would stop a run. Next: burnish run, with the same flags")
    else:
        lines.append("Mend what failed, then run `burnish doctor` again.")
    return "\n".join(lines)
