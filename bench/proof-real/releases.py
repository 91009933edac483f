"""The six releases. Each makes three changes to the same baseline."""

from dataclasses import dataclass, replace
from typing import Any

from config import Config

BASELINE = "v1"

# The kind of cause that a change to each field is.
KINDS = {
    **dict.fromkeys(("role", "rule", "style", "closing"), "template"),
    **dict.fromkeys(("temperature", "top_p", "max_tokens", "presence_penalty"), "sampling"),
    **dict.fromkeys(("index", "best_last"), "retriever"),
    "budget_words": "truncation",
    "notice": "document",
}


@dataclass(frozen=True)
class Change:
    field: str
    value: Any
    label: str

    @property
    def kind(self) -> str:
        return KINDS[self.field]


@dataclass(frozen=True)
class Release:
    version: str
    score: str
    changes: tuple[Change, Change, Change]

    def version_with_only(self, change: Change) -> str:
        return f"{self.version}-{change.field}"

    def versions(self) -> dict[str, Config]:
        """The release, and each of its changes alone."""
        alone = {self.version_with_only(change): configure(change) for change in self.changes}
        return {self.version: configure(*self.changes), **alone}


def configure(*changes: Change) -> Config:
    return replace(Config(), **{change.field: change.value for change in changes})


RELEASES = (
    Release(
        "v2",
        "context_overlap",
        (
            Change("closing", "Describe the scenery too.", 'New sentence: "Describe the scenery too."'),
            Change("index", "words-2", "An index that ranks by shared words"),
            Change("temperature", 0.3, "`temperature` 0.2 → 0.3"),
        ),
    ),
    Release(
        "v3",
        "context_overlap",
        (
            Change("temperature", 1.5, "`temperature` 0.2 → 1.5"),
            Change("role", "You are the islands' guide.", "The role is reworded"),
            Change("notice", "Visitors are welcome in every season.", "A document is rewritten"),
        ),
    ),
    Release(
        "v4",
        "cut_off",
        (
            Change("max_tokens", 11, "`max_tokens` 28 → 11"),
            Change("top_p", 0.9, "`top_p` 0.95 → 0.9"),
            Change("best_last", True, "The passages are in reverse order"),
        ),
    ),
    Release(
        "v5",
        "context_overlap",
        (
            Change("budget_words", 14, "The context's budget 40 → 14 words"),
            Change("rule", "Answer only from the passages.", "The rule is reworded"),
            Change("temperature", 0.1, "`temperature` 0.2 → 0.1"),
        ),
    ),
    Release(
        "v6",
        "context_overlap",
        (
            Change("index", "tokens-3", "An index that misses names"),
            Change("style", "Use a single short sentence.", "The style is reworded"),
            Change("max_tokens", 32, "`max_tokens` 28 → 32"),
        ),
    ),
    Release(
        "v7",
        "context_overlap",
        (
            Change("presence_penalty", 1.5, "`presence_penalty` 0 → 1.5"),
            Change("style", "Write an exciting advertisement.", 'Style: "Write an exciting advertisement."'),
            Change("role", "You are an island guide.", "The role is reworded"),
        ),
    ),
)
