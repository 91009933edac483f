"""Reads a proof, and holds it against the truth."""

from dataclasses import dataclass
from typing import Any

from releases import Change, Release
from truth import Truth

Json = dict[str, Any]

MENTIONS = {"best_last": "order", "index": "retriever", "notice": "notice"}


@dataclass(frozen=True)
class Finding:
    """What the proof says of one change."""

    verdict: str
    # The suspect's own figures. The changed sentences of a template share one suspect.
    effect: float | None = None
    interval: list[float] | None = None


@dataclass(frozen=True)
class Result:
    release: Release
    truth: Truth
    findings: dict[Change, Finding]
    # Causes that are none of the release's changes.
    strays: list[str]
    outcome: str
    calls: int

    @property
    def is_exact(self) -> bool:
        agree = ((found.verdict == "cause") == self.truth.is_harmful(change) for change, found in self.findings.items())
        return all(agree) and not self.strays


def grade(release: Release, truth: Truth, proof: Json) -> Result:
    findings = {change: finding_of(change, proof) for change in release.changes}
    strays = [
        cause["summary"] for cause in proof["causes"] if not any(names(cause, change) for change in release.changes)
    ]
    return Result(release, truth, findings, strays, proof["outcome"], proof["calls"])


def finding_of(change: Change, proof: Json) -> Finding:
    is_cause = any(names(cause, change) for cause in proof["causes"])
    suspects = [suspect for suspect in proof["suspects"] if names(suspect, change)]
    if not suspects:
        return Finding("cause" if is_cause else "no suspect")
    suspect = suspects[0]  # Causes come first.
    if is_cause and blames_other_sentences(suspect, change):
        return Finding("not the guilty sentence")
    return Finding("cause" if is_cause else suspect["verdict"], suspect["effect"], suspect["interval"])


def names(suspect: Json, change: Change) -> bool:
    """Whether a suspect or a cause is this change. Its summary tells apart those of one kind."""
    word = change.field if change.kind == "sampling" else MENTIONS.get(change.field, "")
    return suspect["kind"] == change.kind and word in suspect["summary"].lower()


def blames_other_sentences(suspect: Json, change: Change) -> bool:
    guilty = [passage["after"] for passage in suspect["passages"] if passage["is_guilty"]]
    return bool(guilty) and not any(change.value in sentence for sentence in guilty)
