"""Turns recordings into the calls of a release. A baseline and its candidates have no prompt in common."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import corpora
from corpora import Answer, Recording
from incidents import Change, Incident

TRACES_A_SIDE = 200
BASELINE = "baseline"
INSTRUCTIONS = "You are the assistant of Example Co. Answer the request below."
SETTINGS = {"temperature": 0.7, "top_p": 1.0, "max_tokens": 4000}


@dataclass(frozen=True)
class Call:
    model: str
    settings: dict[str, float]
    prompt: str
    answer: Answer


def service_of(baseline: Recording) -> str:
    """Incidents with the same baseline are releases of one service, so that the baseline is imported once."""
    return f"{baseline.corpus.value}-{baseline.run}"


def call(model: str, question: str, answer: Answer, changes: Sequence[Change]) -> Call:
    settings = dict(SETTINGS)
    instructions = INSTRUCTIONS
    for change in changes:
        if change.kind == "sampling":
            settings[change.name] = float(change.value)
        elif change.kind == "template":
            instructions += f" {change.value}"
    return Call(model, settings, f"{instructions}\n\nRequest: {question}\n\nAnswer:", answer)


def shuffled_questions(baseline: Recording, answers: dict[str, Answer], seed: int) -> list[str]:
    """The baseline release takes the first of them, and each candidate draws from the rest."""
    questions = sorted(answers)
    random.Random(f"{seed} {service_of(baseline)}").shuffle(questions)
    return questions


def baseline_calls(folder: Path, baseline: Recording, seed: int) -> list[Call]:
    answers = corpora.read(folder, baseline)
    questions = shuffled_questions(baseline, answers, seed)[:TRACES_A_SIDE]
    return [call(baseline.model, question, answers[question], []) for question in questions]


def candidate_calls(folder: Path, incident: Incident, seed: int) -> list[Call]:
    swapped = incident.answers or incident.baseline
    old_answers = corpora.read(folder, incident.baseline)
    new_answers = corpora.read(folder, swapped)
    unused = shuffled_questions(incident.baseline, old_answers, seed)[TRACES_A_SIDE:]
    draw = random.Random(f"{seed} {incident.name}")

    calls = []
    for question in draw.sample([question for question in unused if question in new_answers], TRACES_A_SIDE):
        changes = [change for change in incident.harmless if draw.random() < incident.harmless_reach]
        model = incident.baseline.model
        answer = old_answers[question]
        if draw.random() < incident.reach:
            answer = new_answers[question]
            if incident.guilty is not None:
                changes.append(incident.guilty)
                if incident.guilty.kind == "model":
                    model = swapped.model
        calls.append(call(model, question, answer, changes))
    return calls
