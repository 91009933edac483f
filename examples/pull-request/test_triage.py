import json
import os
from pathlib import Path

import tellwhy
from app import triage
from tellwhy.testing import assert_no_regression

BASELINE = "main"


def test_triage_is_no_worse_than_on_main() -> None:
    # Items that are there already make no new version.
    lines = Path(__file__).with_name("tickets.jsonl").read_text().splitlines()
    tellwhy.add_items("tickets", map(json.loads, lines))

    name = os.environ.get("EXPERIMENT", "local")
    candidate = tellwhy.experiment(name, "tickets", lambda item: triage(item.input), scores=["exact"], repeat=2)

    if name == BASELINE:
        # A baseline that failed would let anything pass.
        assert (candidate["state"], candidate["totals"]["failed"]) == ("done", 0)
    else:
        assert_no_regression(BASELINE, candidate)
