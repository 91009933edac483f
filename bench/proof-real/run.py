"""Measures `tellwhy prove` on a real model, through the real binary: TELLWHY_BIN, or `tellwhy` on PATH."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import binary
import grading
import report
import traffic
import truth
from config import Config
from openai import OpenAIError
from releases import BASELINE, RELEASES, Release

MAX_CALLS = 900


def prove(data: Path, url: str, release: Release) -> grading.Json:
    endpoint = (f"endpoints.local.url={url}", "endpoints.local.models=*", "endpoints.local.calls_a_minute=60000")
    binary.run(data, "settings", *endpoint, "replay.calls_at_once=1")
    proof: grading.Json = binary.ask(
        data,
        "prove",
        f"--baseline=release={BASELINE}",
        f"--candidate=release={release.version}",
        f"--score={release.score}",
        f"--max-calls={MAX_CALLS}",
        "--yes",
    )
    return proof


def measure(work: Path, url: str, release: Release) -> grading.Result:
    versions = {BASELINE: Config(), **release.versions()}
    recordings = {version: traffic.record(work / "otlp", url, version, config) for version, config in versions.items()}
    folder = work / release.version
    folder.mkdir(exist_ok=True)
    binary.load(folder / "truth", recordings.values())

    kept = folder / "proof.json"
    if not kept.exists():
        print(f"Proving {release.version}", file=sys.stderr)
        # The proof sees the two releases, and none of the runs with one change.
        binary.load(folder / "data", [recordings[BASELINE], recordings[release.version]])
        kept.write_text(json.dumps(prove(folder / "data", url, release), indent=2))
    return grading.grade(release, truth.measure(folder / "truth", release), json.loads(kept.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, metavar="FOLDER", help="where the traces and the proofs are kept")
    parser.add_argument("--url", default="http://127.0.0.1:8089/v1", help="the model's OpenAI-compatible endpoint")
    parser.add_argument("--only", nargs="+", choices=[release.version for release in RELEASES], help="these releases")
    args = parser.parse_args()
    releases = [release for release in RELEASES if not args.only or release.version in args.only]
    try:
        print(report.markdown([measure(args.work, args.url, release) for release in releases]))
    except (OSError, OpenAIError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
