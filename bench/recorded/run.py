"""Measures `tellwhy diagnose` on public recordings of real models, through the real binary.

FOLDER holds two clones, neither of which may be committed here:

    alpaca_eval   github.com/tatsu-lab/alpaca_eval (Li et al., 2023), labelled by GPT-4. The data is CC BY-NC 4.0.
    xstest        github.com/paul-rottger/xstest (Röttger et al., 2024), labelled by people. The prompts are CC BY 4.0,
                  and the answers are under the licences of Meta, Mistral and OpenAI.

The questions, answers and scores are recorded. The text around each question, the settings, the token counts and the
times are made up. Runs TELLWHY_BIN, or `tellwhy` on PATH.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import grading
import otlp
import report
import traffic
from corpora import SCORE_SOURCES, Recording
from incidents import INCIDENTS
from traffic import BASELINE, Call, service_of

# The calls of each release, by its service's baseline and its own name. Baselines come first.
Releases = dict[tuple[Recording, str], list[Call]]


def tellwhy(data: Path, *arguments: str) -> str:
    # The caller's server, project or key must not leak into the measurement.
    env = {name: value for name, value in os.environ.items() if not name.startswith("TELLWHY_")}
    command = [os.environ.get("TELLWHY_BIN", "tellwhy"), "--data", str(data), *arguments]
    return subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def build_releases(folder: Path, seed: int) -> Releases:
    releases: Releases = {}
    for baseline in dict.fromkeys(incident.baseline for incident in INCIDENTS):
        releases[baseline, BASELINE] = traffic.baseline_calls(folder, baseline, seed)
    for incident in INCIDENTS:
        releases[incident.baseline, incident.name] = traffic.candidate_calls(folder, incident, seed)
    return releases


def load(data: Path, releases: Releases, scratch: Path) -> None:
    """Imports the releases, as if each had followed the one before, and then their scores."""
    duration = traffic.TRACES_A_SIDE * otlp.SECOND
    start = time.time_ns() - (len(releases) + 1) * duration
    exports = []
    scores = []
    for (baseline, release), calls in releases.items():
        service = service_of(baseline)
        exports.append(otlp.export(service, release, calls, start))
        start += duration
        for number, call in enumerate(calls):
            if call.answer.score is not None:
                score = {
                    "trace_id": otlp.trace_id(service, release, number),
                    "name": "quality",
                    "value": call.answer.score,
                    "source": SCORE_SOURCES[baseline.corpus],
                }
                scores.append(json.dumps(score))
    (scratch / "traces.jsonl").write_text("\n".join(exports))
    (scratch / "scores.jsonl").write_text("\n".join(scores))
    tellwhy(data, "import", str(scratch / "traces.jsonl"))
    tellwhy(data, "score", "--file", str(scratch / "scores.jsonl"))


def diagnose_all(data: Path, releases: Releases) -> list[report.Outcome]:
    outcomes = []
    for incident in INCIDENTS:
        reply = tellwhy(
            data,
            "diagnose",
            "--json",
            f"--where=service={service_of(incident.baseline)}",
            f"--baseline=release={BASELINE}",
            f"--candidate=release={incident.name}",
        )
        baseline = releases[incident.baseline, BASELINE]
        candidate = releases[incident.baseline, incident.name]
        outcomes.append(report.Outcome(incident, baseline, candidate, grading.parse(reply)))
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the folder with alpaca_eval and xstest")
    parser.add_argument("--seed", type=int, default=0, help="draws other prompts for the same incidents")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder in which to leave tellwhy's data")
    args = parser.parse_args()
    if args.keep and args.keep.exists():
        sys.exit(f"{args.keep} already exists")
    try:
        releases = build_releases(args.folder, args.seed)
        with tempfile.TemporaryDirectory() as scratch:
            data = args.keep or Path(scratch, "data")
            load(data, releases, Path(scratch))
            print(report.markdown(diagnose_all(data, releases)))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
