"""Everything about the application that a release can change. The defaults are the baseline's."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    # The system prompt is these sentences, and the user's message ends with `closing`.
    role: str = "You are a guide to the islands."
    rule: str = "Answer from the passages alone."
    style: str = "Use one short sentence."
    closing: str = ""

    temperature: float = 0.2
    top_p: float = 0.95
    max_tokens: int = 28
    presence_penalty: float = 0.0

    # A page of the guide that the retriever puts before its hits.
    notice: str = "Visitors are welcome all year."
    index: str = "names-1"
    top_k: int = 3
    budget_words: int = 40
    best_last: bool = False
