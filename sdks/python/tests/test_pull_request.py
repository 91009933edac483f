"""Runs `examples/pull-request` as its workflow does."""

import json
import os
import shutil
import subprocess
import sys

from support import PACKAGE, Model, Server

EXAMPLE = PACKAGE.parents[1] / "examples/pull-request"
TEAMS = {row["input"]: row["expected"] for row in map(json.loads, (EXAMPLE / "tickets.jsonl").read_text().splitlines())}


def team(asked):
    """The right one, if the prompt offers it."""
    rules, ticket = (message["content"] for message in asked["messages"])
    return TEAMS[ticket] if TEAMS[ticket] in rules else "other"


def test_the_example_passes_a_harmless_change_and_blocks_a_bad_one(tmp_path):
    checkout = shutil.copytree(EXAMPLE, tmp_path / "checkout")
    with Model(team) as model, Server(tmp_path / "data") as server:
        variables = {"TELLWHY_URL": server.url, "TELLWHY_KEY": server.command("keys", "create", "--role", "app")["key"]}
        variables |= {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "none", "PYTHONPATH": str(PACKAGE / "src")}

        def test(name, old="", new=""):
            (checkout / "app.py").write_text((EXAMPLE / "app.py").read_text().replace(old, new))
            command = [sys.executable, "-B", "-m", "pytest"]
            environment = os.environ | variables | {"EXPERIMENT": name}
            return subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True)

        for passing in (test("main"), test("pull-1", "one word", "a single word")):
            assert passing.returncode == 0, passing.stdout
        blocked = test("pull-2", "- shipping: parcels, delivery and returns\n", "")
    assert blocked.returncode == 1
    assert "The gate blocks this change." in blocked.stdout
    assert "Exact fell 1.00 → 0.67" in blocked.stdout
    assert len(model.requests) == 3 * 2 * len(TEAMS)
