"""The retriever: three versions of an index over the guide."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from guide import Document


@dataclass(frozen=True)
class Hit:
    id: str
    score: int
    content: str


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def by_name(question: str, document: Document) -> int:
    """Finds the facts of the island that is asked about, and leaves them in the guide's order."""
    return int(document.id.partition("-")[0] in words(question))


def by_name_and_words(question: str, document: Document) -> int:
    """Finds the same facts, and ranks them by the words that they share with the question."""
    return 10 * by_name(question, document) + len(words(question) & words(document.content))


def by_lower_case_words(question: str, document: Document) -> int:
    """Its pattern misses every word with a capital, and so the island's name."""
    return len(set(re.findall(r"\b[a-z]+", question)) & words(document.content))


INDEXES: dict[str, Callable[[str, Document], int]] = {
    "names-1": by_name,
    "words-2": by_name_and_words,
    "tokens-3": by_lower_case_words,
}


def search(documents: list[Document], index: str, question: str, top_k: int) -> list[Hit]:
    hits = [Hit(document.id, INDEXES[index](question, document), document.content) for document in documents]
    return sorted(hits, key=lambda hit: -hit.score)[:top_k]
