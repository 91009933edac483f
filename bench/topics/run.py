"""Measures tellwhy's topics on public labelled questions, through the real binary, beside TF-IDF with k-means.

Runs TELLWHY_BIN, or `tellwhy` on PATH. The folder holds two files:

    test.csv         BANKING77 (Casanueva et al., 2020), from banking_data/ of
                     github.com/PolyAI-LDN/task-specific-datasets
    data_full.json   CLINC150 (Larson et al., 2019), from data/ of github.com/clinc/oos-eval

Each case is imported whole, as traces with no intent, and its topics are held against its labels. The traces that have
no topic count as one cluster. For stability, another data folder gets a random half of the case, and then the rest.
"""

import argparse
import csv
import json
import os
import random
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

CASES = ["banking77", "clinc150", "small-team"]
SMALL_TEAM_INTENTS = 10
SEEDS = range(3)
NAMES_SHOWN = 8
SECOND = 10**9


@dataclass(frozen=True)
class Question:
    trace_id: str
    text: str
    label: str


@dataclass(frozen=True)
class Agreement:
    nmi: float
    adjusted_rand: float
    purity: float


def read_case(folder: Path, case: str) -> list[Question]:
    """In a random order, since the files are sorted by label."""
    if case == "banking77":
        with (folder / "test.csv").open(newline="", encoding="utf-8") as file:
            pairs = [(row["text"], row["category"]) for row in csv.DictReader(file)]
    else:
        splits = json.loads((folder / "data_full.json").read_text(encoding="utf-8"))
        pairs = splits["test" if case == "clinc150" else "train"]
    if case == "small-team":
        intents = random.Random(0).sample(sorted({label for _, label in pairs}), SMALL_TEAM_INTENTS)
        pairs = [(text, label) for text, label in pairs if label in intents]
    random.Random(0).shuffle(pairs)
    ids = random.Random(1)
    return [Question(ids.randbytes(16).hex(), text, label) for text, label in pairs]


def span(question: Question, start: int) -> dict[str, object]:
    """A model call with token counts, so that the bill has a row for its trace."""
    texts = {"openinference.span.kind": "LLM", "llm.model_name": "gpt-4o-mini", "input.value": question.text}
    attributes: list[object] = [{"key": key, "value": {"stringValue": text}} for key, text in texts.items()]
    attributes.append({"key": "llm.token_count.prompt", "value": {"intValue": 10}})
    attributes.append({"key": "llm.token_count.completion", "value": {"intValue": 10}})
    return {
        "traceId": question.trace_id,
        "spanId": question.trace_id[:16],
        "name": "answer",
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(start + SECOND),
        "attributes": attributes,
    }


class Project:
    """A data folder, into which questions arrive a second apart."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.clock = time.time_ns() - 86_400 * SECOND

    def ask(self, *arguments: str) -> Any:
        # The caller's server, project or key must not leak into the measurement.
        env = {name: value for name, value in os.environ.items() if not name.startswith("TELLWHY_")}
        command = [os.environ.get("TELLWHY_BIN", "tellwhy"), "--data", str(self.folder / "data"), "--json", *arguments]
        done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8")
        # Topics are learnt by their words if the embeddings fail, and that must not pass for a measurement of those.
        if done.returncode != 0 or "without embeddings" in done.stderr:
            raise SystemExit(f"tellwhy {arguments[0]} failed: {done.stderr}{done.stdout[:1000]}")
        return json.loads(done.stdout)

    def add(self, questions: Sequence[Question]) -> None:
        spans = [span(question, self.clock + place * SECOND) for place, question in enumerate(questions)]
        self.clock += len(spans) * SECOND
        file = self.folder / "traces.json"
        file.write_text(json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}), encoding="utf-8")
        self.ask("import", str(file))

    def topics(self) -> list[dict[str, Any]]:
        """Learns those that are new. The largest comes first."""
        return list(self.ask("topics")["topics"])

    def topic_ids(self, questions: Sequence[Question]) -> list[str | None]:
        by_trace = {row["trace_id"]: row["topic_id"] for row in self.ask("bill", "--by", "trace_id,topic_id")["rows"]}
        return [by_trace[question.trace_id] for question in questions]


@contextmanager
def new_project(settings: Sequence[str]) -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        if settings:
            project.ask("settings", *settings)
        yield project


def agreement(questions: Sequence[Question], clusters: Sequence[Hashable]) -> Agreement:
    labels = [question.label for question in questions]
    names = [str(cluster) for cluster in clusters]
    commonest: dict[str, int] = {}
    for (name, _), count in Counter(zip(names, labels, strict=True)).items():
        commonest[name] = max(commonest.get(name, 0), count)
    return Agreement(
        nmi=normalized_mutual_info_score(labels, names),
        adjusted_rand=adjusted_rand_score(labels, names),
        purity=sum(commonest.values()) / len(labels),
    )


def k_means(questions: Sequence[Question], clusters: int) -> Agreement:
    """The mean over the seeds."""
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    vectors = vectorizer.fit_transform([question.text for question in questions])
    runs = [agreement(questions, KMeans(clusters, random_state=seed).fit_predict(vectors)) for seed in SEEDS]
    return Agreement(*map(fmean, zip(*map(astuple, runs), strict=True)))


def print_row(method: str, clusters: int, found: Agreement, unassigned: float = 0.0) -> None:
    figures = " | ".join(f"{figure:.3f}" for figure in astuple(found))
    print(f"| {method} | {clusters} | {figures} | {unassigned:.1%} |", flush=True)


def measure_agreement(questions: Sequence[Question], settings: Sequence[str]) -> None:
    with new_project(settings) as project:
        project.add(questions)
        topics = project.topics()
        assigned = project.topic_ids(questions)
    labels = len({question.label for question in questions})
    print("| Method | Clusters | NMI | Adjusted Rand | Purity | No topic |\n|---|---|---|---|---|---|")
    method = "tellwhy, with embeddings" if settings else "tellwhy"
    print_row(method, len(topics), agreement(questions, assigned), assigned.count(None) / len(assigned))
    print_row("k-means, k = labels", labels, k_means(questions, labels))
    if topics:
        print_row("k-means, k = topics", len(topics), k_means(questions, len(topics)))

    print("\nThe largest topics, each with its traces and its commonest label:\n")
    for topic in topics[:NAMES_SHOWN]:
        own = Counter(question.label for question, id in zip(questions, assigned, strict=True) if id == topic["id"])
        [(label, count)] = own.most_common(1)
        print(f"- {topic['name']}: {own.total()}, {count / own.total():.0%} {label}")


def measure_stability(questions: Sequence[Question], settings: Sequence[str]) -> None:
    first = questions[: len(questions) // 2]
    with new_project(settings) as project:
        project.add(first)
        known = {topic["id"] for topic in project.topics()}
        before = project.topic_ids(first)
        project.add(questions[len(first) :])
        added = {topic["id"] for topic in project.topics()} - known
        after = project.topic_ids(first)
    pairs = list(zip(before, after, strict=True))
    unchanged = sum(old == new for old, new in pairs)
    gained = sum(old is None and new is not None for old, new in pairs)
    print(
        f"\nStability: the first {len(first)} questions gave {len(known)} topics, and the rest added {len(added)}. "
        f"Of the first, {unchanged / len(first):.1%} were unchanged, and {gained / len(first):.1%} went from no topic "
        "to one.\n",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--case", action="append", choices=CASES, help="only this one; may be repeated")
    parser.add_argument("--no-stability", action="store_true", help="takes half the time")
    parser.add_argument("--embeddings-url", metavar="URL", help="what comes before /embeddings")
    parser.add_argument("--embeddings-model", metavar="NAME")
    arguments = parser.parse_args()
    if bool(arguments.embeddings_url) != bool(arguments.embeddings_model):
        parser.error("give both --embeddings-url and --embeddings-model, or neither")
    settings = []
    if arguments.embeddings_url:
        settings = [f"embeddings.url={arguments.embeddings_url}", f"embeddings.model={arguments.embeddings_model}"]

    for case in arguments.case or CASES:
        questions = read_case(arguments.folder, case)
        print(f"## {case}: {len(questions)} questions\n")
        measure_agreement(questions, settings)
        if not arguments.no_stability:
            measure_stability(questions, settings)


if __name__ == "__main__":
    main()
