"""Decides whether a diagnosis is right. The rules were fixed with the incidents, before the first run."""

import json
from dataclasses import dataclass
from typing import assert_never

from incidents import Change, Expect, Incident


@dataclass(frozen=True)
class Cause:
    kind: str
    # The names of its changes, such as `temperature`.
    names: tuple[str, ...]
    # Causes that the data cannot tell apart have none.
    share: float | None

    def is_of(self, change: Change | None) -> bool:
        return change is not None and self.kind == change.kind and (not change.name or change.name in self.names)


@dataclass(frozen=True)
class Diagnosis:
    verdict: str
    causes: list[Cause]


def parse(reply: str) -> Diagnosis:
    """Reads the output of `tellwhy diagnose --json`."""
    diagnosis = json.loads(reply)
    causes = []
    for cause in diagnosis["causes"]:
        names = tuple(change["name"] for change in cause["changes"])
        causes.append(Cause(cause["kind"], names, cause["share"]))
    return Diagnosis(diagnosis["verdict"], causes)


def blames_harmless(incident: Incident, diagnosis: Diagnosis) -> bool:
    with_share = [cause for cause in diagnosis.causes if cause.share is not None]
    return any(cause.is_of(change) for cause in with_share for change in incident.harmless)


def is_right(incident: Incident, diagnosis: Diagnosis) -> bool:
    if incident.expect is Expect.NOT_REGRESSED:
        return diagnosis.verdict != "regressed"
    if incident.expect is Expect.NO_VERDICT:
        return diagnosis.verdict not in ("regressed", "improved")
    if diagnosis.verdict != "regressed" or not diagnosis.causes or blames_harmless(incident, diagnosis):
        return False

    first = diagnosis.causes[0]
    match incident.expect:
        case Expect.NAMED:
            return first.is_of(incident.guilty)
        case Expect.SINGLED_OUT:
            return first.is_of(incident.guilty) and first.share is not None
        case Expect.AMONG_EQUALS:
            return any(cause.is_of(incident.guilty) and cause.share is None for cause in diagnosis.causes)
        case Expect.PROVIDER:
            return first.kind == "provider"
        case Expect.NOTHING_BLAMED:
            return True
        case _:
            assert_never(incident.expect)
