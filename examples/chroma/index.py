"""The Chroma store, and the two ways in which the releases cut pages into chunks for it."""

import re
import textwrap

import chromadb
import models
import tellwhy
from chromadb.config import Settings

EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TOP_K = 3


def by_sentence(page: str) -> list[str]:
    return re.split(r"(?<=\.) ", page)


def by_length(page: str) -> list[str]:
    """The mistake: a cut can fall between a product's name and the fact about it."""
    return textwrap.wrap(page, 24)


CHUNKERS = {"sentences-1": by_sentence, "fixed-length-1": by_length}


class Index:
    def __init__(self, version: str, pages: dict[str, str]) -> None:
        self._version = version
        self._chunks = {
            f"{product}#{place}": (product, place, text)
            for product, page in pages.items()
            for place, text in enumerate(CHUNKERS[version](page))
        }
        client = chromadb.EphemeralClient(Settings(anonymized_telemetry=False))
        self._collection = client.create_collection(
            version, configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
        )
        texts = [text for _, _, text in self._chunks.values()]
        self._collection.add(ids=list(self._chunks), embeddings=models.embed(EMBEDDING_MODEL, texts))

    def search(self, question: str) -> list[tellwhy.Chunk]:
        with tellwhy.retrieve(question, version=self._version, embedding_model=EMBEDDING_MODEL, top_k=TOP_K) as step:
            found = self._collection.query(models.embed(EMBEDDING_MODEL, [question]), n_results=TOP_K)
            assert found["distances"]
            hits = []
            for key, distance in zip(found["ids"][0], found["distances"][0], strict=True):
                product, place, text = self._chunks[key]
                hits.append(tellwhy.Chunk(product, text, score=1 - distance, index=place))
            step.found(hits)
        return hits
