"""For a test that blocks a pull request."""

from collections.abc import Sequence
from typing import Any

from ._client import Client
from ._experiments import compare

__all__ = ["assert_no_regression"]

_WORST_ITEMS = 5


def assert_no_regression(
    baseline: str | dict[str, Any],
    candidate: str | dict[str, Any],
    *,
    scores: Sequence[str] = (),
    rules: str | None = None,
    client: Client | None = None,
) -> dict[str, Any]:
    """Fails where `tellwhy gate BASELINE CANDIDATE` does: for a regression, or too little data."""
    __tracebackhide__ = True  # pytest then points at the test
    compared = compare(baseline, candidate, scores=scores, rules=rules, client=client)
    if compared["passed"]:
        return compared
    has_regressed = compared["verdict"] == "regressed"
    lines = ["The gate blocks this change." if has_regressed else "The gate does not pass: too little data."]
    lines += dict.fromkeys([*compared["summary"], *compared["reasons"]])
    # No text of any item, since a pull request has more readers than they do.
    if worst := [row["item"]["id"] for row in compared["rows"] if row["loss"] > 0][:_WORST_ITEMS]:
        lines.append(f"The items that lost most: {', '.join(worst)}.")
    lines.append(f"Next: tellwhy experiments compare {compared['baseline']['id']} {compared['candidate']['id']}")
    raise AssertionError("\n".join(lines))
