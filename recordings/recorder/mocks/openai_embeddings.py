"""OpenAI's Embeddings API."""

import base64
import struct

from mocks.model import Call, Json, Model, Reply

TOPICS = ("tram", "castle", "pastry")


def reply(model: Model, request: Json) -> Reply:
    texts = [request["input"]] if isinstance(request["input"], str) else request["input"]
    call = Call("openai", "embedding", request_model=request["model"], prompt_texts=texts)
    model.embed(call)
    encode = request.get("encoding_format") == "base64"
    data = [{"object": "embedding", "index": n, "embedding": embed(text, encode)} for n, text in enumerate(texts)]
    usage = {"prompt_tokens": call.input_tokens, "total_tokens": call.input_tokens}
    return Reply({"object": "list", "model": call.model, "data": data, "usage": usage})


def embed(text: str, encode: bool) -> list[float] | str:
    """One dimension for each topic, so that a real vector store ranks sensibly."""
    vector = [float(text.lower().count(topic)) for topic in TOPICS] + [0.5]
    return base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode() if encode else vector
