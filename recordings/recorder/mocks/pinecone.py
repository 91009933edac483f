"""The query route of a Pinecone index."""

from scenarios.story import DOCUMENTS

from mocks.model import Json, Model, Reply


def reply(_model: Model, request: Json) -> Reply:
    matches = [
        {"id": name, "score": 0.875 - rank / 4, "values": [], "metadata": {"text": text}}
        for rank, (name, text) in enumerate(DOCUMENTS.items())
    ]
    return Reply({"matches": matches[: request["topK"]], "namespace": "", "usage": {"readUnits": 5}})
