"""The result of `mine`, as text."""

from pathlib import Path

from burnish.core.errors import some_of
from burnish.core.mine_results import MineResult
from burnish.core.text import counted, dollars
from burnish.evolver.mine.folder import COMMITS
from burnish.evolver.mine.validation import INSTALLED
from burnish.terminal.formatting import shell_path, table_lines


def describe_mined(result: MineResult) -> str:
    """Say what was kept and why the rest was not, and what to do next."""
    out = shell_path(result.out)
    lines = [
        f"{counted(result.tasks, 'task')} ({result.groups} independent) from "
        f"{counted(result.changes, 'change')}."
    ]
    if result.dropped:
        rows = [[str(count), reason] for reason, count in result.dropped.items()]
        lines += table_lines([">Dropped", "because the change"], rows)
        lines.append(f"Each one's reason is in {shell_path(Path(result.out, COMMITS))}.")
    if INSTALLED in result.dropped:
        lines.append(
            "A solver could copy a change that is already installed, from the file that "
            f"{COMMITS} names. To keep those changes, mine into a new --out with --sandbox docker "
            "and an image without that copy, or after uninstalling it."
        )
    if result.model_written:
        spent = dollars(result.spent.usd)
        lines.append(f"{result.model_written} statements are model-written. Spent: {spent}.")
    if result.not_restated:
        lines.append(
            "The model's statement failed its check, so the commit's message stays, for "
            f"{some_of(result.not_restated)}."
        )
    if result.lacking_names:
        lines.append(
            f"{len(result.lacking_names)} statements omit a new name that the tests use "
            f"(`missing_names`): {some_of(result.lacking_names)}. Edit them, or pass --model."
        )
    if result.title_only:
        lines.append(
            f"{len(result.title_only)} statements are a commit's title alone, which seldom says "
            f"all that the tests demand: {some_of(result.title_only)}. Run this again with --model "
            "to restate them from the changes."
        )
    if result.tasks:
        lines.append(
            "Read the statements: any task, flagged or not, may have tests that demand more than "
            "its statement says."
        )
        lines.append(f"Next: burnish check --tasks {out} --oracle")
    return "\n".join(lines)
