"""`burnish demo`: a real run, small enough for a laptop's processor."""

from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

from burnish.core.run_folder import claim_folder
from burnish.core.tree import read_tree, write_tree
from burnish.terminal.formatting import shell_path

INTRODUCTION = """\
This is a real run: SmolLM2-135M (a 270 MB download) learns to route 240 model-labelled
helpdesk messages. Its evolver is `examples`, the model-free one, which only picks worked
examples from the training tasks. No model writes the skill here.
"""


def prepare_demo(out: Path) -> dict[str, Any]:
    """Copy the bundled example into the run folder, and return the settings that run it.

    The copy gives `apply` a skill of the user's own to write over.
    """
    example = out / "example"
    with claim_folder(out), as_file(files("burnish.examples")) as bundled:
        if not example.exists():
            write_tree(example, read_tree(bundled / "helpdesk", skip=lambda _: False))
    return {"config": example / "burnish.yaml", "out": out}


def next_steps(out: Path) -> str:
    """Return the advice that follows the demo's result."""
    return f"""
The demo's evolver was the model-free one. For a real evolver, which reads the failures and
rewrites the skill, name a model (with its key in ANTHROPIC_API_KEY):

  burnish run --config {shell_path(out / "example" / "burnish.yaml")} \\
      --evolver anthropic/claude-haiku-5-5 --budget 1

Or use --evolver host, and let your own coding agent do the editing."""
