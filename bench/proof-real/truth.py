"""What each change really does: the application is run with that change alone, and compared with the baseline."""

import math
import statistics
from dataclasses import dataclass
from pathlib import Path

import binary
from releases import BASELINE, Change, Release

LOWER_IS_BETTER = {"cut_off"}
# A change is harmful if its interval is above zero, and it does at least this share of its release's harm.
HARMFUL_SHARE = 1 / 6


@dataclass(frozen=True)
class Harm:
    """How much worse a score is than the baseline's on the same questions, with a 95% interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Truth:
    whole: Harm
    alone: dict[Change, Harm]

    def is_harmful(self, change: Change) -> bool:
        harm = self.alone[change]
        return harm.low > 0 and harm.mean >= HARMFUL_SHARE * self.whole.mean


def measure(data: Path, release: Release) -> Truth:
    scores = read_scores(data, release.score)
    sign = -1 if release.score in LOWER_IS_BETTER else 1

    def harm_of(version: str) -> Harm:
        # An answer that says it does not know has no `context_overlap`, so its pair is left out.
        before, after = scores[BASELINE], scores[version]
        losses = [sign * (before[question] - after[question]) for question in before if question in after]
        mean = statistics.fmean(losses)
        margin = 1.96 * statistics.stdev(losses) / math.sqrt(len(losses))
        return Harm(mean, mean - margin, mean + margin)

    alone = {change: harm_of(release.version_with_only(change)) for change in release.changes}
    return Truth(harm_of(release.version), alone)


def read_scores(data: Path, name: str) -> dict[str, dict[str, float]]:
    """By version, and then by the question's number."""
    query = f"SELECT session_id, number FROM scores JOIN traces USING (trace_id) WHERE scores.name = '{name}'"
    scores: dict[str, dict[str, float]] = {}
    for row in binary.ask(data, "sql", query)["rows"]:
        version, _, question = row["session_id"].partition("/")
        scores.setdefault(version, {})[question] = row["number"]
    return scores
