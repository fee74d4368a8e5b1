"""The ways in which an attempt can lose its score other than by a wrong answer."""

import re
from collections import Counter
from typing import NamedTuple

from burnish.core.answer_forms import is_the_answer, states_the_answer
from burnish.core.records import Task
from burnish.core.scores import Scores, Trial
from burnish.core.text import as_text

MIN_COMMON_SHARE = 0.2  # of a batch's attempts


class Fault(NamedTuple):
    """One such way, in words that follow "attempts", and what the user can do about it."""

    words: str
    remedy: str = ""


CUT_OFF = Fault(
    "were cut off at the token limit",
    "Raise --max-tokens to rule that out, unless the answers fit and the model says too much.",
)
ONLY_REASONING = Fault("held only reasoning", "Raise --max-tokens to rule that out.")
EMPTY = Fault("gave an empty reply")
REFUSED = Fault("were refused by the model")
TIMED_OUT = Fault("timed out", "Raise --timeout to rule that out.")
TOO_LONG = Fault("did not fit the model's context")
OUT_OF_CALLS = Fault("ran out of calls", "Raise --attempt-calls to rule that out.")
OUT_OF_TOKENS = Fault("ran out of tokens", "Raise --attempt-tokens to rule that out.")
CRASHED = Fault("crashed")
GRADER_FAILED = Fault("made the grader fail", "Repair the grader to rule that out.")
NO_ANSWER = Fault(
    "held no answer that the grader could find", "That is a matter of format, and not of ability."
)
OTHER_FORM = Fault(
    "gave the right answer in another form, or with other text around it",
    "If an answer in another form should pass, choose another --grader.",
)
REJECTED = Fault(
    "were graded 0 for exactly the expected answer", "Test the grader with `check --oracle`."
)
ERROR_REPLY = Fault(
    "gave an error message as their reply", "Mend the harness or the server that it came from."
)
GRADER_OUTAGE = Fault(
    "had a service's error as the grader's comment",
    "Let the grader raise such an error, and it is retried.",
)

ERROR_MESSAGE = re.compile(
    r"""\W{0,3}(\w{0,40}(error|exception)( code)?["']?:|traceback \(most recent|"""
    r"an (unexpected )?error (has )?occurred)",
    re.IGNORECASE,
)
# What a proxy sends in a model's place when it is short of capacity.
APOLOGY = re.compile(
    r".{0,80}\b(server|service|model|system|we)s?\b.{0,60}"
    r"(overloaded|temporarily unavailable|at capacity|high (demand|load|traffic)|too many requests"
    r"|too busy|rate.limit).{0,120}",
    re.IGNORECASE | re.DOTALL,
)
# As the providers' SDKs, `requests` and `urllib` word them.
SERVICE_ERROR = re.compile(
    r"(Error code:|HTTP Error) (429|5\d\d)|(429 Client|5\d\d Server) Error|"
    r"RateLimitError|APIConnectionError|APITimeoutError"
)

# By the opening words of `Attempt.cause`. Any other cause is a failure of the solver's code.
BY_CAUSE = {
    "cut off": CUT_OFF,
    "only reasoning": ONLY_REASONING,
    "empty reply": EMPTY,
    "refused": REFUSED,
    "timed out": TIMED_OUT,
    "prompt too long": TOO_LONG,
    "out of calls": OUT_OF_CALLS,
    "out of tokens": OUT_OF_TOKENS,
}


def fault_of(trial: Trial) -> Fault | None:
    """Return the fault of a graded attempt, or None if it was an ordinary one."""
    attempt = trial.attempt
    grade = trial.grade
    if not (attempt and grade):
        return None
    # A harness handles its own replies, so one that ended badly may show only in the transcript.
    for cause in [attempt.cause or "", *(message.ending for message in attempt.messages)]:
        for opening, fault in BY_CAUSE.items():
            if cause.startswith(opening):
                return fault
    if attempt.cause:
        return CRASHED
    if grade.error:
        return GRADER_FAILED
    if not (attempt.output.strip() or attempt.files or attempt.grade):
        return EMPTY
    if grade.no_answer:
        return NO_ANSWER
    if grade.score > 0 or attempt.files or trial.task.scenario:  # there, a reply is not the work
        return None
    return _fault_in_text(trial.task, attempt.output, grade.feedback)


def _fault_in_text(task: Task, reply: str, feedback: str) -> Fault | None:
    """Return the fault behind a zero that neither the solver nor the grader reported as one."""
    expected = as_text(task.expected)
    if SERVICE_ERROR.search(feedback) and not SERVICE_ERROR.search(task.input + expected + reply):
        return GRADER_OUTAGE
    if is_the_answer(reply, task):
        return REJECTED
    if states_the_answer(reply, task):
        return OTHER_FORM
    if ERROR_MESSAGE.match(reply.lstrip()) and not ERROR_MESSAGE.match(expected):
        return ERROR_REPLY
    if APOLOGY.fullmatch(reply.strip()) and not APOLOGY.fullmatch(expected):
        return ERROR_REPLY
    return None


def common_faults(scores: Scores) -> dict[Fault, int]:
    """Count the failed attempts of each fault that is common enough to distort the score."""
    failed = [t for t in scores.trials if t.grade and t.grade.score < scores.pass_at]
    return {
        fault: count
        for fault, count in Counter(map(fault_of, failed)).most_common()
        if fault and count > 1 and count >= MIN_COMMON_SHARE * len(scores.trials)
    }
