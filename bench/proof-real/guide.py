"""An invented guide to 50 islands, with three facts about each and a question for every fact."""

import itertools
import random
from dataclasses import dataclass

BEGINNINGS = ("Bram", "Cal", "Dun", "Fen", "Gar", "Hol", "Kel", "Mar", "Ros", "Tor")
ENDINGS = ("wick", "more", "ley", "ford", "ton")


@dataclass(frozen=True)
class Topic:
    name: str
    sentence: str
    questions: tuple[str, ...]
    values: tuple[str, ...]


TOPICS = (
    Topic(
        "trade",
        "{island} is known for its {value}.",
        ("What is {island} known for?", "What is {island} famous for?", "Why do people visit {island}?"),
        ("blue cheese", "wool hats", "smoked eel", "glass beads", "plum jam", "oak boats", "dark honey", "clay pots"),
    ),
    Topic(
        "ferry",
        "The ferry to {island} leaves on {value}.",
        (
            "When does the ferry to {island} leave?",
            "On which day can I sail to {island}?",
            "When can I go to {island}?",
        ),
        ("Mondays", "Tuesdays", "Wednesdays", "Thursdays", "Fridays", "Saturdays", "Sundays"),
    ),
    Topic(
        "lodging",
        "Guests on {island} sleep in {value}.",
        ("Where do guests on {island} sleep?", "Where can I stay on {island}?", "Where can I sleep on {island}?"),
        ("an old mill", "a stone tower", "a red barn", "a lighthouse", "beach huts", "a former school", "tree houses"),
    ),
)


@dataclass(frozen=True)
class Document:
    id: str
    content: str


def generate() -> tuple[list[Document], list[str]]:
    """The documents and the questions, which are the same every time."""
    draw = random.Random(0)
    documents = []
    questions = []
    for beginning, ending, topic in itertools.product(BEGINNINGS, ENDINGS, TOPICS):
        island = beginning + ending
        content = topic.sentence.format(island=island, value=draw.choice(topic.values))
        documents.append(Document(f"{island.lower()}-{topic.name}", content))
        questions.append(draw.choice(topic.questions).format(island=island))
    draw.shuffle(questions)
    return documents, questions
