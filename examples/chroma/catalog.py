"""An invented shop's product pages, and questions that one sentence of a page answers."""

import random
from dataclasses import dataclass

PRODUCTS = [
    "kettle", "toaster", "blender", "desk lamp", "backpack", "tent", "bicycle", "umbrella", "keyboard", "radio",
    "frying pan", "alarm clock", "hammock", "drill", "telescope", "skateboard", "hair dryer", "suitcase", "guitar",
    "sewing machine",
]  # fmt: skip
CITIES = ["Porto", "Lyon", "Turin", "Graz", "Malmo", "Ghent", "Leeds", "Osaka", "Denver", "Bergen", "Krakow", "Cork"]
COLOURS = ["red", "blue", "green", "black", "white", "yellow", "orange", "purple", "brown", "pink"]

# Each topic's sentence, its question, and the values that it can have.
TOPICS = {
    "price": ("The {} costs {} euros.", "What does the {} cost?", [str(euros) for euros in range(21, 100)]),
    "origin": ("The {} is made in {}.", "In which city is the {} made?", CITIES),
    "colour": ("The colour of the {} is {}.", "What colour is the {}?", COLOURS),
}


@dataclass(frozen=True)
class Question:
    topic: str
    text: str
    answer: str


def generate() -> tuple[dict[str, str], list[Question]]:
    """Each product's page, and the questions. The values are drawn at random, so no model knows them already."""
    draw = random.Random(1)
    pages, questions = {}, []
    for product in PRODUCTS:
        sentences = []
        for topic, (sentence, question, values) in TOPICS.items():
            value = draw.choice(values)
            sentences.append(sentence.format(product, value))
            questions.append(Question(topic, question.format(product), value))
        pages[product] = " ".join(sentences)
    return pages, questions
