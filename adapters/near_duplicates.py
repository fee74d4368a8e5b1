"""Near-duplicates: tasks with the same answer, whose inputs differ by a typo or a few words.

Tasks from one template are none, so a difference in a number, a name or a symbol keeps two tasks
apart. Each task is compared with a bounded number of others, so the time is linear.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import chain, product
from typing import NamedTuple

from burnish.adapters.twins import answer_of, words_of
from burnish.core.errors import some_of
from burnish.core.records import Task

TEMPLATE_TASKS = 5  # wording that this many tasks share is a template's
MAX_CHANGED_SHARE = 0.25  # of a task's own words
MAX_CHANGED = 8  # words in all
MAX_ADDED = 4  # words in one place
MAX_REPLACED = 2  # words in one place
MIN_RARE_WORDS = 3  # that two tasks must share to be taken for more than a template's
LOOKUP_WORDS = 3  # a task is looked up by its rarest words
NEIGHBOURS = 6  # the tasks that are remembered for each word
STEPS = sorted(product(range(MAX_ADDED + 1), repeat=2), key=sum)  # words to skip in two texts
MAX_NAMED = 5  # pairs in the warning
WHERE_TO_FIND_ALL = (
    "`burnish check --json` has every pair under `near_duplicates`; "
    "the rest of it shows the test, which an evolver must not read."
)

SENTENCE_END = re.compile(r"(?<=[.?!]) +|\n+")
NUMBER = re.compile(r"\d+")
SYMBOL = re.compile(r"[+*/=<>%@_^|&$#()\[\]{}\\.]|^-|-$")
NO_NAMES = {"I", "Please", "Thanks", "Thank", "Hi", "Hello", "Hey"}
MEANINGFUL = re.compile(
    "no|not|never|zero|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|hundred"
)


class Entry(NamedTuple):
    """A task, and the words that it does not have from a template, in lower case."""

    task: Task
    own_words: list[str]


def near_duplicates(tasks: list[Task]) -> list[tuple[Task, Task]]:
    """Pair each task with an earlier one that it nearly repeats, unless they share a group."""
    comparable = defaultdict(list)
    for task in tasks:
        if answer := answer_of(task):
            numbers = " ".join(NUMBER.findall(task.input))
            comparable[answer, numbers, task.files, task.tests, task.scenario].append(task)
    if all(len(alike) == 1 for alike in comparable.values()):
        return []

    stock = _stock_sentences(tasks)
    own_texts = {
        task.id: " ".join(sentence for sentence in _sentences(task) if sentence not in stock)
        for task in tasks
    }

    def own_words(task: Task) -> list[str]:
        return words_of(own_texts[task.id].casefold())

    frequency = Counter(chain.from_iterable(set(own_words(task)) for task in tasks))
    return [
        (earlier.task, later.task)
        for alike in comparable.values()
        for earlier, later in _closest((Entry(t, own_words(t)) for t in alike), frequency)
        if _is_padded(earlier, later) or _is_reworded(earlier, later, frequency)
    ]


def near_duplicate_warnings(pairs: list[tuple[Task, Task]]) -> list[str]:
    """Name these near-duplicates, whose tasks have their splits."""
    if not pairs:
        return []
    # Neither text is shown, since whoever reads this may go on to be the evolver.
    parted = [pair for pair in pairs if [task.split for task in pair].count("test") == 1]
    named = some_of(map(_describe_pair, parted or pairs), MAX_NAMED)
    harm = (
        f"{len(parted)} of them on both sides of the split, which rewards memorising"
        if parted
        else "each counted as two pieces of evidence"
    )
    warning = (
        f"Near-duplicates, with nearly the same input and the same answer: {len(pairs)} "
        f"{'pair' if len(pairs) == 1 else 'pairs'}, {harm}: {named}. "
        "Give each pair one `group`, or remove one of its rows."
    )
    return [f"{warning} {WHERE_TO_FIND_ALL}" if len(parted or pairs) > MAX_NAMED else warning]


def _describe_pair(pair: tuple[Task, Task]) -> str:
    first, second = (task.origin or f"id {task.id}" for task in pair)
    file = first.rpartition(", ")[0] + ", "
    return f"({first} and {second.removeprefix(file)})"


def _sentences(task: Task) -> list[str]:
    return SENTENCE_END.split(task.input.strip())


def _stock_sentences(tasks: list[Task]) -> set[str]:
    """Return a template's sentences, and greetings: those of many tasks, whatever the answer."""
    answers = defaultdict(list)
    for task in tasks:
        answer = answer_of(task)
        for sentence in set(_sentences(task)):
            answers[sentence].append(answer)
    return {s for s, each in answers.items() if len(each) >= TEMPLATE_TASKS and len(set(each)) > 1}


def _closest(entries: Iterator[Entry], frequency: Counter[str]) -> Iterator[tuple[Entry, Entry]]:
    """Pair each entry with the closest earlier one that has one of its rarest words."""
    by_word: dict[str, deque[tuple[Entry, set[str]]]] = defaultdict(
        lambda: deque(maxlen=NEIGHBOURS)
    )
    for entry in entries:
        words = set(entry.own_words)
        shared = sorted(word for word in words if frequency[word] > 1)
        closest, most_shared = None, 0.0
        for word in sorted(shared, key=frequency.__getitem__)[:LOOKUP_WORDS]:
            for other, theirs in by_word[word]:
                share = len(words & theirs) / (len(words) + len(theirs))
                if share > most_shared and other.task.unit != entry.task.unit:
                    closest, most_shared = other, share
            by_word[word].append((entry, words))
        if closest and 2 * most_shared >= 1 - MAX_CHANGED_SHARE:
            yield closest, entry


def _is_padded(first: Entry, second: Entry) -> bool:
    """Return whether one input is the other with stock sentences added, such as a signature."""
    if first.own_words != second.own_words:
        return False
    ours, theirs = set(_sentences(first.task)), set(_sentences(second.task))
    return ours < theirs or theirs < ours


def _is_reworded(first: Entry, second: Entry, frequency: Counter[str]) -> bool:
    """Return whether two inputs differ only by typos, and a few words that are no particulars."""
    rare = [w for w in {*first.own_words} & {*second.own_words} if frequency[w] < TEMPLATE_TASKS]
    allowed = MAX_CHANGED_SHARE * max(len(first.own_words), len(second.own_words))
    sentences = _sentences(first.task) + _sentences(second.task)
    openers = set(words_of(" ".join(sentence.partition(" ")[0] for sentence in sentences)))
    changed = 0
    for old, new in _differences(words_of(first.task.input), words_of(second.task.input)):
        if _spelling(old) == _spelling(new):  # "top up" and "top-up"
            continue
        changed += max(len(old), len(new))
        if changed > min(allowed, MAX_CHANGED) or _has_particulars(old, new, openers):
            return False
        if not (old and new):
            is_slight = len(old or new) <= MAX_ADDED
        else:
            # Among common words only, another word may be another value of a template's.
            is_synonym = len(rare) >= MIN_RARE_WORDS and max(len(old), len(new)) <= MAX_REPLACED
            words = _spelling(old), _spelling(new)
            is_slight = is_synonym or _is_typo(*words, frequency, may_be_template=not rare)
        if not is_slight:
            return False
    return True


def _differences(first: list[str], second: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Yield each run of words in which two texts differ, from the left, whatever their case."""
    ours, theirs = [w.casefold() for w in first], [w.casefold() for w in second]
    here = there = 0
    while here < len(ours) or there < len(theirs):
        if ours[here : here + 1] == theirs[there : there + 1]:
            here, there = here + 1, there + 1
            continue
        # The texts are in step again where two words agree, or both end.
        skip, their_skip = next(
            (
                (i, j)
                for i, j in STEPS
                if ours[here + i : here + i + 2] == theirs[there + j : there + j + 2]
            ),
            (len(ours), len(theirs)),
        )
        yield first[here : here + skip], second[there : there + their_skip]
        here, there = here + skip, there + their_skip


def _spelling(words: list[str]) -> str:
    return re.sub(r"(?<=\w\w)-(?=\w\w)", "", "".join(words)).casefold()


def _has_particulars(old: list[str], new: list[str], openers: set[str]) -> bool:
    """Return whether a difference holds a name, a symbol, a number in words or a negation."""
    # A word that is only added is no name for opening a sentence. One that is replaced may be.
    no_names = NO_NAMES if old and new else NO_NAMES | openers
    return any(word[0].isupper() and word not in no_names for word in (*old, *new)) or any(
        SYMBOL.search(word) or MEANINGFUL.fullmatch(word.casefold()) for word in (*old, *new)
    )


def _is_typo(old: str, new: str, frequency: Counter[str], may_be_template: bool) -> bool:
    """Return whether two words are spelled alike. In a template, one must be much the commoner."""
    rarer, commoner = sorted(max(frequency[word], 1) for word in (old, new))
    if may_be_template and commoner < 3 * rarer:
        return False
    return SequenceMatcher(None, old, new).ratio() >= 0.75
