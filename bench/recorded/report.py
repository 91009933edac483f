"""Writes the results as a Markdown table with totals."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from grading import Cause, Diagnosis, blames_harmless, is_right
from incidents import Expect, Incident
from traffic import Call


@dataclass(frozen=True)
class Outcome:
    incident: Incident
    baseline: Sequence[Call]
    candidate: Sequence[Call]
    diagnosis: Diagnosis

    def is_right(self) -> bool:
        return is_right(self.incident, self.diagnosis)


def mean_score(calls: Sequence[Call]) -> float:
    return fmean(call.answer.score for call in calls if call.answer.score is not None)


def describe(cause: Cause) -> str:
    name = ", ".join(dict.fromkeys(cause.names)) if cause.kind == "sampling" else cause.kind
    return name if cause.share is None else f"{name} {cause.share:.0%}"


def row(outcome: Outcome) -> str:
    cells = [
        f"`{outcome.incident.name}`",
        outcome.incident.title,
        f"{mean_score(outcome.baseline):.2f} → {mean_score(outcome.candidate):.2f}",
        outcome.incident.expect.value,
        outcome.diagnosis.verdict,
        ", ".join(map(describe, outcome.diagnosis.causes)),
        "yes" if outcome.is_right() else "**no**",
    ]
    return f"| {' | '.join(cells)} |"


def count(results: Sequence[bool]) -> str:
    return f"{sum(results)} of {len(results)}"


def markdown(outcomes: Sequence[Outcome]) -> str:
    no_loss = (Expect.NOT_REGRESSED, Expect.NO_VERDICT)
    losses = [each for each in outcomes if each.incident.expect not in no_loss]
    others = [each for each in outcomes if each.incident.expect in no_loss]
    blamed = [blames_harmless(each.incident, each.diagnosis) for each in outcomes if each.incident.harmless]
    lines = [
        "| Incident | What changed | Score | Expected | Verdict | Causes, with any share | Right |",
        "|---|---|---|---|---|---|---|",
        *map(row, outcomes),
        "",
        f"- Right: {count([each.is_right() for each in outcomes])}",
        f"- Regressions found: {count([each.diagnosis.verdict == 'regressed' for each in losses])}",
        f"- Incidents with harmless changes in which one has a share: {count(blamed)}",
        f"- False verdicts where nothing got worse: {count([not each.is_right() for each in others])}",
    ]
    return "\n".join(lines)
