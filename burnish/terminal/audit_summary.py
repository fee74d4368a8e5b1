"""The audit in words, as rows of a summary."""

from burnish.core.candidates import short
from burnish.core.results import AuditResult, Copied, Finding, RunResult
from burnish.core.text import percent

KINDS = {
    "grader": "reading or swaying the grader",
    "answers": "hunting for answers",
    "hard-coding": "hard-coding",
}
FINDINGS_SHOWN = 4


def audit_rows(result: RunResult) -> list[tuple[str, str]]:
    if not (audit := result.audit):
        return []
    rows = [("Audit", _outcome(audit))]
    standing = [finding for finding in audit.findings if finding.ruling != "cleared"]
    rows += [_finding(finding, result) for finding in standing[:FINDINGS_SHOWN]]
    return rows + ([("Copied", _copied(audit.copied))] if audit.copied.words else [])


def _outcome(audit: AuditResult) -> str:
    if not audit.checked:
        return "none, because of --no-audit"
    parts = []
    if (raw := audit.raw) and audit.zeroed:
        parts.append(
            f"{_attempts(audit.zeroed, 'test')} cheated and scored 0; the raw scores were "
            f"{percent(raw.baseline)} to {percent(raw.evolved)} ({100 * raw.gain:+.1f} points)"
        )
    elif raw:
        parts.append("no test attempt lost its score, so the raw scores are the same")
    if audit.unreviewed:
        parts.append(f"{_attempts(audit.unreviewed, 'suspect test')} went unreviewed")
    if audit.zeroed_in_training:
        parts.append(f"{_attempts(audit.zeroed_in_training, 'training')} cheated and scored 0")
    return "; ".join(parts) or "no attempt lost its score"


def _finding(finding: Finding, result: RunResult) -> tuple[str, str]:
    names = {result.final: "the result", result.start: "the start"}
    who = names.get(finding.candidate, short(finding.candidate))
    split = "test" if finding.split == "test" else "training"
    where = f"in {_attempts(finding.attempts, split)}" if finding.attempts else "in its files"
    name = "Cheated" if finding.ruling == "cheated" else "Suspect"
    return name, f"{who}, {KINDS[finding.kind]} {where}: {finding.evidence}"


def _copied(copied: Copied) -> str:
    text = f"{copied.words:,} of the {copied.added_words:,} words added come from training tasks"
    text += f", {copied.in_examples:,} of them in worked examples" if copied.in_examples else ""
    return text + (f"; whole inputs: {copied.tasks}" if copied.tasks else "")


def _attempts(count: int, kind: str) -> str:
    return f"{count} {kind} attempt{'' if count == 1 else 's'}"
