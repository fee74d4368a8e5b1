"""Finding the edit that a reply describes."""

import pytest

from burnish.trainer.data.extraction import extract_command


@pytest.mark.parametrize("lead", ["For example:", "In `../../x.py`:", "In harness/../../x.py:"])
def test_a_block_that_names_no_file_of_the_candidate_is_no_edit(lead):
    assert extract_command(f"{lead}\n```python\nx = 1\n```", ["harness/agent.py"]) is None
