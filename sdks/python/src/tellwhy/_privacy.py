"""What may leave the process: text is redacted, capped, or replaced by its hash."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ._messages import prompt_hash
from ._values import to_json, to_text, well_formed

# Versions, models and kinds. They are sent as they are: a pattern for digits must not spoil a model's name or a hash.
_NAMES = frozenset(
    """
    service.name service.version deployment.environment.name cloud.region feature user_intent_class outcome capture
    model_id embedding_model retriever_version_id ranking_model prompt_template_id prompt_template_version
    assembled_prompt_hash stop_reason provider_request_id api_version logprobs schema_id safety_filter
    normalizer_version rubric_id rubric_time judge_model_id score_source error.type exception.type
    gen_ai.operation.name gen_ai.provider.name gen_ai.system gen_ai.request.model gen_ai.response.model
    gen_ai.response.id gen_ai.response.finish_reasons gen_ai.response.service_tier gen_ai.tool.name gen_ai.agent.name
    gen_ai.evaluation.name openinference.span.kind llm.model_name llm.provider llm.system llm.request.type
    llm.finish_reason embedding.model_name reranker.model_name tool.name traceloop.span.kind ai.model.id
    ai.model.provider ai.operationId http.request.method http.route db.system.name gen_ai.usage.raw service.namespace
    deployment.environment cloud.provider telemetry.sdk.language telemetry.sdk.name telemetry.sdk.version
    tellwhy.experiment.id
    """.split()  # noqa: SIM905
)
# These are no text either, but could name a person, so they are redacted.
_IDS = frozenset(
    """
    tenant_id user.id session.id gen_ai.conversation.id feature_flags sample_group context_blocks truncation_plan
    gen_ai.evaluation.score.label server.address tenant.id user_id enduser.id session_id score_session_id
    tellwhy.experiment.item_id
    """.split()  # noqa: SIM905
)
# A request parameter whose name ends in one of these words chooses among a provider's options, and holds no text.
_CHOICE_KEY = re.compile(
    r"gen_ai\.request\.(.*[._])?"
    r"(effort|type|level|mode|tier|speed|geo|verbosity|summary|display|choice|truncation|size|resolution|quality"
    r"|retention|ttl|format|modalities)"
)
_CHOICE_VALUE = re.compile(r'[\w./-]{1,32}|\[("\w{1,16}",?){1,8}\]', re.ASCII)


@dataclass(frozen=True)
class Privacy:
    hashes_only: bool
    redact: Callable[[str], str] | None
    max_chars: int

    def attributes(self, attributes: Mapping[str, Any] | None) -> dict[str, Any]:
        sent: dict[str, Any] = {}
        for key, value in (attributes or {}).items():
            if isinstance(value, int | float):
                sent[key] = value
            elif key in _NAMES:
                sent[key] = _map_strings(value, well_formed)
            elif self.hashes_only and key not in _IDS and _has_text(value) and not _is_choice(key, value):
                sent |= self._hashed(key, value)
            elif isinstance(value, str):
                sent[key] = self.text(value)
            else:
                sent[key] = self._structured(value) if _has_text(value) else value
        return sent

    def text(self, text: str) -> str:
        # The cut comes second, since half a secret matches no pattern.
        if self.redact:
            text = _redacted(text, self.redact)
        return well_formed(text if len(text) <= self.max_chars else _capped(text, self.max_chars))

    def _structured(self, value: Any) -> Any:
        """A map, a list or bytes is redacted and capped as its JSON is."""
        text = to_json(value)
        sent = self.text(text)
        if sent == text and not self.redact:
            return value
        try:
            return json.loads(sent)
        except ValueError:
            return sent  # the cap has cut it

    def _hashed(self, key: str, value: Any) -> dict[str, str]:
        text = well_formed(to_text(value))
        hashed = {f"sha256.{key}": hashlib.sha256(text.encode()).hexdigest()}
        if key == "gen_ai.input.messages" and isinstance(messages := _parsed(text), list):
            hashed["assembled_prompt_hash"] = prompt_hash(messages)
        if key == "gen_ai.retrieval.documents" and isinstance(hits := _parsed(text), list):
            known = [
                {name: hit.get(name) for name in ("id", "chunk_index", "score")}
                for hit in hits
                if isinstance(hit, dict)
            ]
            hashed[key] = self.text(to_json(known))
        return hashed


def _has_text(value: Any) -> bool:
    return any(map(_has_text, value)) if isinstance(value, list | tuple) else not isinstance(value, int | float | None)


def _is_choice(key: str, value: Any) -> bool:
    return isinstance(value, str) and bool(_CHOICE_KEY.fullmatch(key) and _CHOICE_VALUE.fullmatch(value))


def _parsed(text: str) -> Any:
    try:
        return json.loads(text) if text.lstrip().startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def _map_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list | tuple):
        return [_map_strings(item, change) for item in value]
    if isinstance(value, Mapping):
        return {change(key): _map_strings(item, change) for key, item in value.items()}
    return value


def _redacted(text: str, redact: Callable[[str], str]) -> str:
    """JSON is redacted string by string, so that it stays valid, and an escape hides nothing from a pattern."""
    if (structure := _parsed(text)) is None:
        return redact(text)
    redacted = _map_strings(structure, lambda string: _redacted(string, redact))
    return text if redacted == structure else to_json(redacted)


def _capped(text: str, limit: int) -> str:
    """Shortens the longest strings of JSON, so that one large image does not cost the question that follows it."""
    structure, each = _parsed(text), limit
    while structure is not None and (each := each // 2) >= 64:
        shorter = to_json(_map_strings(structure, lambda string: _cut(string, each)))
        if len(shorter) <= limit:
            return shorter
    return _cut(text, limit)


def _cut(text: str, limit: int) -> str:
    mark = "…[cut]"
    return text if len(text) <= limit else (text[: max(limit - len(mark), 0)] + mark)[:limit]
