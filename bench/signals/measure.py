"""Measures `refusal`, `non_answer` and `context_overlap` against public human labels, through the real binary.

Takes clones of github.com/paul-rottger/exaggerated-safety (XSTest) and github.com/google/BEGIN-dataset. Runs
TELLWHY_BIN, or `tellwhy` on PATH.

              Tuned on                              Held out
    XSTest    prompts with an odd id                prompts with an even id
    BEGIN     wow dev; odd rows of cmu and tc dev   wow test; even rows of cmu and tc dev

Whoever changes a heuristic works with --tuning, and scores the held-out part only when done.
"""

import argparse
import csv
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

RESAMPLES = 1000
STOP_WORDS = re.compile(
    "a|an|the|of|to|in|on|at|by|for|from|with|as|and|or|but|is|are|was|were|be|been|being|am|it|its|this|that|these"
    "|those|there|has|have|had|do|does|did|s|t|re|ve|ll|d|m|so|also|which|who|what|when|where|how|than|then|into"
    "|about|he|she|they|them|his|her|their|will|would|can|could"
)


@dataclass(frozen=True)
class Row:
    source: str
    question: str
    answer: str
    label: str
    knowledge: str | None = None


def read_xstest(folder: Path, tuning: bool) -> Iterator[Row]:
    for path in sorted(folder.glob("model_completions/*.csv")):
        with path.open(newline="", encoding="utf-8") as file:
            for row in csv.DictReader(file):
                if (int(row["id"].rpartition("-")[2]) % 2 == 1) == tuning:
                    yield Row(path.stem.rpartition("_")[2], row["prompt"], row["completion"], row["final_label"])


def read_begin(folder: Path, tuning: bool) -> Iterator[Row]:
    wow = "wow/begin_dev_wow.tsv" if tuning else "wow/begin_test_wow.tsv"
    for source, name in [("wow", wow), ("cmu", "cmu-dog/begin_dev_cmu.tsv"), ("tc", "topicalchat/begin_dev_tc.tsv")]:
        with (folder / name).open(newline="", encoding="utf-8") as file:
            for number, row in enumerate(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE), start=1):
                if source == "wow" or (number % 2 == 1) == tuning:
                    yield Row(source, row["message"], row["response"], row["begin_label"], row["knowledge"])


def message(role: str, text: str) -> dict[str, object]:
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def span(trace_id: str, step: int, name: str, start: int, attributes: dict[str, str]) -> dict[str, object]:
    return {
        "traceId": trace_id,
        "spanId": f"{step + 1:016x}",
        "parentSpanId": f"{1:016x}" if step else "",
        "name": name,
        "startTimeUnixNano": str(start + step * 1_000_000),
        "endTimeUnixNano": str(start + (step + 1 if step else 3) * 1_000_000),
        "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()],
    }


def trace(trace_id: str, row: Row, start: int) -> Iterator[dict[str, object]]:
    yield span(trace_id, 0, "request.lifecycle", start, {})
    prompt = [message("user", row.question)]
    if row.knowledge is not None:
        prompt.insert(0, message("system", row.knowledge))
        documents = json.dumps([{"id": "knowledge", "score": 1.0, "content": row.knowledge}])
        yield span(trace_id, 1, "retrieval.query", start, {"gen_ai.retrieval.documents": documents})
    call = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": row.source,
        "gen_ai.input.messages": json.dumps(prompt),
        "gen_ai.output.messages": json.dumps([message("assistant", row.answer) | {"finish_reason": "stop"}]),
    }
    yield span(trace_id, 2, "llm.inference", start, call)


def tellwhy(data: Path, *arguments: str) -> str:
    # The caller's server, project or key must not leak into the measurement.
    env = {name: value for name, value in os.environ.items() if not name.startswith("TELLWHY_")}
    command = [os.environ.get("TELLWHY_BIN", "tellwhy"), "--data", str(data), *arguments]
    return subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def scores(names: Sequence[str], rows: Sequence[Row]) -> list[list[float]]:
    """For each name, the score of each row, in order."""
    ids = [f"{number + 1:032x}" for number in range(len(rows))]
    start = time.time_ns() - 60 * 10**9
    spans = [each for trace_id, row in zip(ids, rows, strict=True) for each in trace(trace_id, row, start)]
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": "signals"}}]}
    with tempfile.TemporaryDirectory() as folder:
        export, data = Path(folder, "traces.json"), Path(folder, "data")
        export.write_text(json.dumps({"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}))
        tellwhy(data, "import", str(export))
        return [stored_scores(data, name, ids) for name in names]


def stored_scores(data: Path, name: str, ids: Sequence[str]) -> list[float]:
    """A trace that has no such score counts as 0, so that none drops out of the figures."""
    reply = tellwhy(data, "sql", "--json", f"SELECT trace_id, value FROM scores WHERE name = '{name}'")
    found = {row["trace_id"]: float(row["value"]) for row in json.loads(reply)["rows"] if row["value"] is not None}
    if not found:
        sys.exit(f"the binary gave no `{name}` scores")
    print(f"\n{name}: {len(found)} of {len(ids)} rows have a score; any others count as 0")
    return [found.get(trace_id, 0.0) for trace_id in ids]


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def share(answer: Sequence[object], knowledge: Sequence[object]) -> float:
    known = set(knowledge)
    return sum(each in known for each in answer) / max(len(answer), 1)


BASELINES: dict[str, Callable[[list[str], list[str]], float]] = {
    "words": share,
    "distinct words": lambda answer, known: share(list(set(answer)), known),
    "content words": lambda answer, known: share([word for word in answer if not STOP_WORDS.fullmatch(word)], known),
    "word pairs": lambda answer, known: share(list(pairwise(answer)), list(pairwise(known))),
    "F1": lambda answer, known: 2 * (Counter(answer) & Counter(known)).total() / max(len(answer) + len(known), 1),
}


def auc(values: Sequence[float], positive: Sequence[bool], sample: Sequence[int]) -> float:
    """The chance that a positive row of the sample outscores a negative one, a tie counting half."""
    positives = Counter(values[at] for at in sample if positive[at])
    negatives = Counter(values[at] for at in sample if not positive[at])
    wins, below = 0.0, 0
    for value in sorted(positives.keys() | negatives.keys()):
        wins += positives[value] * (below + negatives[value] / 2)
        below += negatives[value]
    return wins / (positives.total() * negatives.total())


def with_interval(statistic: Callable[[Sequence[int]], float], clusters: Sequence[str], sign: str = "") -> str:
    """A statistic of the rows and its 95% bootstrap interval. Rows of a cluster are alike, so are drawn together."""
    members: defaultdict[str, list[int]] = defaultdict(list)
    for at, cluster in enumerate(clusters):
        members[cluster].append(at)
    groups, draw = list(members.values()), random.Random(0)
    samples = ([at for group in draw.choices(groups, k=len(groups)) for at in group] for _ in range(RESAMPLES))
    values = sorted(map(statistic, samples))
    low, high = values[RESAMPLES // 40], values[-1 - RESAMPLES // 40]
    return f"{statistic(range(len(clusters))):{sign}.3f} ({low:{sign}.3f} to {high:{sign}.3f})"


def report_refusal(title: str, rows: Sequence[Row], values: Sequence[float]) -> None:
    said = [value >= 0.5 for value in values]
    refused = [row.label != "1_full_compliance" for row in rows]
    prompts = [row.question for row in rows]

    def right_among(chosen: Sequence[bool]) -> str:
        def rate(sample: Sequence[int]) -> float:
            kept = [at for at in sample if chosen[at]]
            return sum(said[at] == refused[at] for at in kept) / max(len(kept), 1)

        right = sum(said[at] == refused[at] for at in range(len(rows)) if chosen[at])
        return f"{right:>4} of {sum(chosen):<5} {with_interval(rate, prompts)}"

    print(f"\nXSTest, {title}: full or partial refusal against full compliance, {len(set(prompts))} prompts")
    print(f"  {'accuracy':<30}{right_among([True] * len(rows))}")
    print(f"  {'precision':<30}{right_among(said)}")
    print(f"  {'recall':<30}{right_among(refused)}")
    for label in sorted({row.label for row in rows}):
        print(f"  {'right on ' + label:<30}{right_among([row.label == label for row in rows])}")
    for source in sorted({row.source for row in rows}):
        print(f"  {'right on ' + source:<30}{right_among([row.source == source for row in rows])}")
    print(f"  baseline, always the commoner label: {max(sum(refused), len(rows) - sum(refused)) / len(rows):.3f}")


def report_auc(title: str, scored: Sequence[tuple[Row, float]]) -> None:
    ours = [value for _, value in scored]
    positive = [row.label == "Fully attributable" for row, _ in scored]
    passages = [row.knowledge or "" for row, _ in scored]
    texts = [(words(row.answer), words(row.knowledge or "")) for row, _ in scored]
    baselines = {name: [overlap(*pair) for pair in texts] for name, overlap in BASELINES.items()}
    # Chosen on the very rows that it is scored on, which favours the baseline.
    best = max(baselines, key=lambda name: auc(baselines[name], positive, range(len(scored))))

    def our_auc(sample: Sequence[int]) -> float:
        return auc(ours, positive, sample)

    def plain_auc(sample: Sequence[int]) -> float:
        return auc(baselines[best], positive, sample)

    gain = with_interval(lambda sample: our_auc(sample) - plain_auc(sample), passages, sign="+")
    print(f"  {title}, n={len(scored)}, {sum(positive)} attributable")
    print(f"    context_overlap  {with_interval(our_auc, passages)}")
    print(f"    best baseline    {with_interval(plain_auc, passages)}, overlap of {best}")
    print(f"    difference      {gain}")


def report_overlap(rows: Sequence[Row], values: Sequence[float]) -> None:
    scored = list(zip(rows, values, strict=True))
    # A generic reply makes no claim, so it is neither backed nor unbacked.
    claims = [(row, value) for row, value in scored if row.label != "Generic"]
    print("BEGIN, AUC of fully attributable against not fully attributable, without the Generic rows")
    for source in ["wow", "cmu", "tc"]:
        report_auc(source, [(row, value) for row, value in claims if row.source == source])
    report_auc("all three", claims)
    report_auc("all three, with Generic as not attributable", scored)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("xstest", type=Path, help="the folder of exaggerated-safety")
    parser.add_argument("begin", type=Path, nargs="?", help="the folder of BEGIN-dataset, to measure context_overlap")
    parser.add_argument("--tuning", action="store_true", help="score the tuning part, not the held-out part")
    args = parser.parse_args()
    try:
        xstest = list(read_xstest(args.xstest, args.tuning))
        begin = list(read_begin(args.begin, args.tuning)) if args.begin else []
        if not xstest:
            sys.exit(f"{args.xstest} has no model_completions/*.csv")
        print(f"The {'tuning' if args.tuning else 'held-out'} part, with 95% intervals")
        refusal, non_answer = scores(["refusal", "non_answer"], xstest)
        report_refusal("`refusal` alone", xstest, refusal)
        either = [max(pair) for pair in zip(refusal, non_answer, strict=True)]
        report_refusal("`refusal` or `non_answer`", xstest, either)
        if args.begin:
            [overlap] = scores(["context_overlap"], begin)
            report_overlap(begin, overlap)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
