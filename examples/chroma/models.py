"""Small open models that run on the CPU. They are downloaded from Hugging Face on first use."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer


@functools.cache
def _embedder(model: str) -> Any:
    return SentenceTransformer(model, device="cpu")


def embed(model: str, texts: list[str]) -> NDArray[numpy.float32]:
    return numpy.asarray(_embedder(model).encode(texts, normalize_embeddings=True))


@dataclass(frozen=True)
class Reply:
    text: str
    input_tokens: int
    output_tokens: int


class Generator:
    def __init__(self, model: str) -> None:
        self._tokenizer: Any = AutoTokenizer.from_pretrained(model)
        self._model: Any = AutoModelForSeq2SeqLM.from_pretrained(model)

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.tokenize(text))

    def reply(self, prompt: str, max_tokens: int) -> Reply:
        asked = self._tokenizer(prompt, return_tensors="pt")
        tokens = self._model.generate(**asked, max_new_tokens=max_tokens)[0][1:]  # the first only starts the decoder
        return Reply(self._tokenizer.decode(tokens, skip_special_tokens=True), asked.input_ids.shape[1], len(tokens))
