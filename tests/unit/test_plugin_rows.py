"""A plugin's rows: answers that leak into them, and what links them."""

import json

import pytest

from burnish.adapters.plugin.leaks import find_leaks
from burnish.adapters.plugin.rows import Row, as_tasks
from burnish.core.tree import text_file
from testkit.project import COLOURS


def leaks_with(table, pairs, **more):
    rows = [Row(id=q, input=q, expected=a, files=["given"], **more) for q, a in pairs]
    return list(find_leaks(rows, {}, {"given": text_file(table)}))


@pytest.mark.parametrize("wording", ["{}", "Work this out: {} Reply with a number."])
@pytest.mark.parametrize("question", ["Сколько будет {} плюс сто, скажите?", "{} + 100 = ?"])
def test_the_answer_table_is_no_file_for_the_solver(question, wording):
    pairs = [(question.format(n), str(n + 100)) for n in range(1, 6)]
    (told,) = leaks_with(json.dumps(pairs), [(wording.format(q), a) for q, a in pairs])
    assert "gives the solver given" in told


def test_a_shared_file_may_be_searched_or_counted():
    orders = [(f"A{n}", f"Northwind Trading Company {n}") for n in range(4)]
    table = "\n".join(map(",".join, orders))
    asked = [(f"Which customer placed order {order}?", name) for order, name in orders]
    assert leaks_with(table, asked) and not leaks_with(table, asked, answer_is_in_input=True)
    assert leaks_with(json.dumps(asked), asked, answer_is_in_input=True)
    sales = "\n".join(f"{n},{COLOURS[n % 4]}" for n in range(12))
    assert not leaks_with(sales, [(f"How many are {colour}?", "3") for colour in COLOURS])


def test_groups_and_shared_answer_files_all_join_tasks():
    links = [("a", "x"), ("b", "xy"), (None, "y"), ("a", ""), ("c", "z"), (None, "")]
    rows = [
        Row(id=n, input="Go", group=g, answer_files=[*f, "r"]) for n, (g, f) in enumerate(links)
    ]
    units = [task.unit for task in as_tasks(rows, {}, str)]
    assert len(set(units[:4])) == 1 and units[4:] == ["group:c", "task:5"]
