"""Twins, near-duplicates, and the split of data that has grown."""

import pytest

from burnish.adapters.near_duplicates import near_duplicate_warnings, near_duplicates
from burnish.adapters.split import SplitBasis, assign_folds, split_tasks
from burnish.adapters.twins import row_hash
from burnish.core.records import Task

TICKETS = [
    "My new card has still not arrived at the flat",
    "The printer on the third floor jams whenever it staples",
    "Somebody has changed the password of my mailbox overnight",
    "How many days of holiday are left for me this year",
    "Our invoice shows the wrong address for the warehouse",
    "The projector in the boardroom flickers during video calls",
]


def tasks_of(rows):
    return [Task(id=str(n), input=text, expected=answer) for n, (text, answer) in enumerate(rows)]


def units(*rows, basis=None):
    tasks, _ = split_tasks(tasks_of(rows), 0, 0.5, basis or SplitBasis())
    return len({task.unit for task in tasks})


def held_out(tasks):
    return {task.id for task in tasks if task.split == "test"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Where is my card", "Where is my card."),
        ("Where is my card?", "where is my card!!"),
        ("Hello, it's late", "Hello it\u2019s late…"),
        ('Say "yes"', "Say “yes”"),
        ("我的卡在哪里", "我的卡在哪里。"),
        ("¿Dónde está?", "Dónde está"),
    ],
)
def test_inputs_that_differ_in_punctuation_are_one_group(first, second):
    assert units((first, "a"), (second, "a")) == 1


def test_a_final_full_stop_makes_no_other_task_even_with_another_answer():
    assert units(("Where is my card", "a"), ("Where is my card.", "b")) == 1


@pytest.mark.parametrize(
    "rows",
    [
        [("What is 1.5 + 2", "x"), ("What is 15 + 2", "x")],
        [("What is 2 + 2", "4"), ("What is 2 * 2", "4")],
        [("Work out 5!", "120"), ("Work out 5", "5")],
        [("You are coming?", "question"), ("You are coming.", "statement")],
        [("???", "noise"), ("!!!", "noise")],
    ],
)
def test_punctuation_that_matters_keeps_tasks_apart(rows):
    assert units(*rows) == 2


def test_a_stored_run_keeps_its_twins_apart():
    assert units(("Where", "a"), ("Where.", "a"), basis=SplitBasis(version=1)) == 2


def test_twins_share_a_fold():
    tasks = tasks_of((text + end, "a") for text in TICKETS for end in ("", "."))
    for fold in assign_folds(tasks, 3, 0):
        assert {int(number) ^ 1 for number in fold} == set(map(int, fold))


def test_twins_that_the_user_parted_are_named():
    tasks = [
        Task(id="a", input="Where is it", split="train", origin="t.csv, line 2"),
        Task(id="b", input="Where is it.", split="test", origin="t.csv, line 3"),
    ]
    (warning,) = split_tasks(tasks, 0, 0.5)[1]
    assert "line 2, line 3" in warning


@pytest.mark.parametrize(
    "reword",
    [
        lambda text: f"Please, {text}",
        lambda text: f"{text}, thanks",
        lambda text: f"{text}\nSent from my phone, so do excuse any slips of the thumb",
        lambda text: " ".join(text.split()[:3] + text.split()[4:]).replace("still not", "not"),
        lambda text: text[:-2] + text[-1] + text[-2],
    ],
)
def test_a_reworded_input_with_the_same_answer_is_a_near_duplicate(reword):
    rows = [(each, str(n)) for n, text in enumerate(TICKETS) for each in (text, reword(text))]
    pairs = {(int(a.id), int(b.id)) for a, b in near_duplicates(tasks_of(rows))}
    assert pairs == {(n, n + 1) for n in range(0, 12, 2)}
    assert not near_duplicates(tasks_of((text, str(n)) for n, (text, _) in enumerate(rows)))


def test_many_copies_of_one_input_are_no_template():
    ends = ["", " Thanks.", " Help.", " Urgent.", " Cheers.", " Sorry."]
    rows = [(f"{text}.{end}", str(n)) for n, text in enumerate(TICKETS[:2]) for end in ends]
    assert len(near_duplicates(tasks_of(rows))) == 10


@pytest.mark.parametrize(
    "slots",
    [
        range(30),
        ["Ann", "Anna", "Anne", "Bob", "Rob", "Mary Jo", "Mary"],
        ["ann", "anna", "anne", "bob", "rob", "eve"],
        ["two", "three", "four"],
        ["Lyon", "Nice"],
        ["a@example.com", "b@example.com"],
        ["张伟", "王芳", "李娜", "刘洋", "陈静"],
    ],
)
def test_tasks_from_one_template_are_distinct(slots):
    rows = [
        (f"The parcel for {slot} has been held at the depot all week", "late") for slot in slots
    ]
    assert units(*rows) == len(rows)
    assert not near_duplicates(tasks_of(rows))


def test_the_warning_names_rows_and_shows_no_input():
    tasks = [
        Task(id=side, input=text, expected="a", split=side, origin=f"t.csv, line {line}")
        for line, side, text in [(2, "train", TICKETS[1]), (7, "test", f"{TICKETS[1]} again")]
    ]
    (warning,) = near_duplicate_warnings(near_duplicates(tasks))
    assert "t.csv, line 2 and line 7" in warning and "both sides" in warning
    assert "printer" not in warning and "--json" not in warning
    assert not near_duplicates([t.model_copy(update={"group": "g"}) for t in tasks])


def grown(count):
    return tasks_of((f"Job {n}", "abcd"[n % 4]) for n in range(count))


def basis_of(tasks):
    learned, tested = ([row_hash(t) for t in tasks if t.split == s] for s in ("train", "test"))
    return SplitBasis(learned=learned, tested=tested, runs=["earlier"])


@pytest.mark.parametrize("seed", [0, 1])
def test_earlier_rows_keep_their_sides_and_only_new_ones_are_drawn(seed):
    earlier, _ = split_tasks(grown(40), 0, 0.5)
    later, (warning,) = split_tasks(grown(80), seed, 0.5, basis_of(earlier))
    assert later[:40] == earlier
    assert len(held_out(later)) == 40
    assert "earlier" in warning


def test_the_same_rows_and_seed_split_as_before_and_nothing_is_said():
    earlier, _ = split_tasks(grown(40), 0, 0.5)
    assert split_tasks(grown(40), 0, 0.5, basis_of(earlier)) == (earlier, [])


@pytest.mark.parametrize(("fraction", "size"), [(0.1, 8), (0.9, 60)])
def test_another_fraction_is_met_as_far_as_the_unseen_rows_go(fraction, size):
    earlier, _ = split_tasks(grown(40), 0, 0.5)
    later, _ = split_tasks(grown(80), 0, fraction, basis_of(earlier))
    assert len(held_out(later)) == size
    assert held_out(later[:40]) <= held_out(earlier)


def test_a_learned_row_is_known_under_another_id_answer_and_punctuation():
    earlier, _ = split_tasks(grown(40), 0, 0.5)
    edited = [Task(id=f"new-{t.id}", input=f"{t.input.upper()}!", expected="z") for t in earlier]
    later, _ = split_tasks(edited, 0, 0.5, basis_of(earlier))
    assert [task.split for task in later] == [task.split for task in earlier]
