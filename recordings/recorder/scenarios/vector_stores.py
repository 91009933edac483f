"""Embed a question, search a vector store, answer from what it found."""

import chromadb
import pinecone

from scenarios import story
from scenarios.harness import MOCK_URL, Suite
from scenarios.openai_chat import ask, embed


def search_chroma() -> list[str]:
    client = chromadb.EphemeralClient(chromadb.Settings(anonymized_telemetry=False))
    guides = client.create_collection("guides", embedding_function=None)
    texts = list(story.DOCUMENTS.values())
    guides.add(ids=list(story.DOCUMENTS), documents=texts, embeddings=embed(texts))
    found: list[str] = guides.query(query_embeddings=embed([story.SEARCH]), n_results=2)["documents"][0]
    ask(story.grounded(found))
    return found


def search_pinecone() -> list[str]:
    index = pinecone.Pinecone(api_key="mock", host=MOCK_URL).Index(host=MOCK_URL)
    matches = index.query(vector=embed([story.SEARCH])[0], top_k=2, include_metadata=True).matches
    found = [match.metadata["text"] for match in matches]
    ask(story.grounded(found))
    return found


SCENARIOS: Suite = {"chroma-retrieval": search_chroma, "pinecone-retrieval": search_pinecone}
