"""An invented guide to 50 islands, the questions that visitors ask of it, and its search."""

import itertools
import random
import re
from dataclasses import dataclass

import tellwhy

BEGINNINGS = ("Bram", "Cal", "Dun", "Fen", "Gar", "Hol", "Kel", "Mar", "Ros", "Tor")
ENDINGS = ("wick", "more", "ley", "ford", "ton")
ISLANDS = [beginning + ending for beginning in BEGINNINGS for ending in ENDINGS]


@dataclass(frozen=True)
class Topic:
    name: str
    passage: str
    questions: tuple[str, ...]
    facts: tuple[str, ...]


TOPICS = (
    Topic(
        "trade",
        "{island} is known for its {fact}.",
        ("What is {island} known for?", "What is {island} famous for?"),
        ("blue cheese", "wool hats", "smoked eel", "glass beads", "plum jam", "oak boats", "dark honey", "clay pots"),
    ),
    Topic(
        "ferry",
        "The ferry to {island} leaves on {fact}s.",
        ("When does the ferry to {island} leave?", "On which day does the ferry to {island} leave?"),
        ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    ),
    Topic(
        "lodging",
        "Guests on {island} sleep in a {fact}.",
        ("Where do guests on {island} sleep?", "Where can I sleep on {island}?"),
        ("windmill", "stone tower", "red barn", "lighthouse", "beach hut", "log cabin"),
    ),
)


def generate() -> tuple[list[tellwhy.Chunk], dict[str, str]]:
    """The passages, and for each question the fact that it asks for. They are the same every time."""
    draw = random.Random(0)
    passages = []
    facts = {}
    for island, topic in itertools.product(ISLANDS, TOPICS):
        fact = draw.choice(topic.facts)
        passages.append(tellwhy.Chunk(f"{island.lower()}-{topic.name}", topic.passage.format(island=island, fact=fact)))
        for question in topic.questions:
            facts[question.format(island=island)] = fact
    return passages, facts


PASSAGES, FACTS = generate()


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def search(question: str) -> tellwhy.Chunk:
    """The passage that shares most words with the question."""
    return max(PASSAGES, key=lambda passage: len(words(passage.text) & words(question)))
