"""The stages of the trace contract, but for `assemble` and `inference`, which have files of their own."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from ._assemble import Chunk
from ._context import continued, in_session
from ._faults import quietly
from ._scores import evaluation
from ._step import Step


class Request(Step):
    def outcome(self, success: bool) -> None:
        """Whether the user got what they came for. The bill divides by it."""
        self.set({"outcome": success})


def request(
    *,
    tenant: str | None = None,
    user: str | None = None,
    session: str | None = None,
    feature: str | None = None,
    intent: str | None = None,
    flags: Mapping[str, Any] | None = None,
    input: Any = None,
    headers: Mapping[str, str] | None = None,
) -> Request:
    """One request, for whom and for what. With the incoming `headers` it continues the caller's trace."""
    attributes = {
        "tenant_id": tenant,
        "user.id": user,
        "session.id": session,
        "feature": feature,
        "user_intent_class": intent,
        "feature_flags": flags,
        "input.value": input,
    }
    return Request("request.lifecycle", attributes, in_session(session, continued(headers)))


def route(
    model: str,
    *,
    temperature: float | None = None,
    top_p: float | None = None,
    max_tokens: int | None = None,
    stop: Sequence[str] | None = None,
) -> None:
    """Records which model and settings were chosen."""
    chosen = {"model_id": model, "temperature": temperature, "top_p": top_p, "max_tokens": max_tokens, "stop": stop}
    Step("router.select_model", chosen).end()


class Retrieval(Step):
    @quietly
    def found(self, chunks: Iterable[Chunk]) -> None:
        """The hits, best first."""
        hits = [{"id": hit.id, "chunk_index": hit.index, "score": hit.score, "content": hit.text} for hit in chunks]
        self.set({"gen_ai.retrieval.documents": hits})


def retrieve(
    query: str,
    *,
    version: str | None = None,
    embedding_model: str | None = None,
    top_k: int | None = None,
    filters: Mapping[str, Any] | None = None,
    rewrite: str | None = None,
) -> Retrieval:
    """A search. `version` names the retriever and its index."""
    attributes = {
        "gen_ai.retrieval.query.text": query,
        "retriever_version_id": version,
        "embedding_model": embedding_model,
        "top_k": top_k,
        "filters": filters,
        "query_rewrite": rewrite,
    }
    return Retrieval("retrieval.query", attributes)


def rerank(model: str) -> Retrieval:
    """A second ordering of the hits."""
    return Retrieval("retrieval.rank", {"ranking_model": model})


class Validation(Step):
    def result(self, valid: bool, *, error: str | None = None, blocked: bool | None = None) -> None:
        self.set({"valid": valid, "error": error, "blocked": blocked})

    def _finish(self, error: BaseException | None) -> None:
        super()._finish(error)
        if isinstance(error, Exception):
            self.result(False)


def validate(
    *, schema: str | None = None, safety_filter: str | None = None, normalizer_version: str | None = None
) -> Validation:
    """A check of the answer. An exception in the block makes it invalid."""
    attributes = {"schema_id": schema, "safety_filter": safety_filter, "normalizer_version": normalizer_version}
    return Validation("postprocess.validate", attributes)


class Judgement(Step):
    def __init__(self, name: str, attributes: Mapping[str, Any]) -> None:
        super().__init__("quality.judge", attributes)
        self._name = name

    @quietly
    def score(self, value: float | bool | str, *, reason: str | None = None) -> None:
        """A string is a label. A judge that fails before this gives no score."""
        self.set(evaluation(self._name, value, reason))


def judge(
    name: str,
    *,
    model: str | None = None,
    rubric: str | None = None,
    rubric_time: str | None = None,
    threshold: float | None = None,
) -> Judgement:
    """A judge's work on one score, such as faithfulness."""
    attributes = {"judge_model_id": model, "rubric_id": rubric, "rubric_time": rubric_time, "threshold": threshold}
    return Judgement(name, attributes)


def audit(*, capture: Literal["full", "hashes"] | None = None, retention_days: float | None = None) -> None:
    """Tells the server what to keep of this trace, and for how long."""
    Step("audit.persist", {"capture": capture, "retention_days": retention_days}).end()
