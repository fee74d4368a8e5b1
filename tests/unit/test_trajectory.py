from burnish.core.atif import as_atif
from burnish.core.records import Attempt, Message, Task, ToolCall


def test_a_result_names_only_a_call_of_its_own_step():
    """Harbor's model rejects any other."""
    messages = [
        *(Message(role="assistant", calls=[ToolCall(id=n, name="f", arguments={})]) for n in "ab"),
        *(Message(role="tool", text=n.upper(), answers=n) for n in "abc"),
    ]
    steps = as_atif(Task(id="1", input=""), Attempt(output="", messages=messages))["steps"]
    assert [step["observation"]["results"] for step in steps] == [
        [{"source_call_id": "a", "content": "A"}],
        [{"source_call_id": "b", "content": "B"}, {"content": "C"}],
    ]
