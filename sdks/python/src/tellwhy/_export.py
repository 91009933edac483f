"""Takes finished spans and scores off the application's threads, applies the privacy rules, and sends them."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from opentelemetry import context
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import Event, ReadableSpan
from opentelemetry.trace import Link, Status

from . import _otlp
from ._faults import warn_once
from ._outbox import Outbox
from ._privacy import Privacy


class LateEvent(NamedTuple):
    """It goes as a log record, which does not lengthen its trace as a span would."""

    name: str
    time: int
    trace_id: int
    span_id: int
    attributes: dict[str, Any]


class PrivateSpan(ReadableSpan):
    """A copy of a span with only what may leave the process."""

    def __init__(self, span: ReadableSpan, privacy: Privacy, resource: Resource) -> None:
        status = span.status
        if status.description:
            status = Status(status.status_code, None if privacy.hashes_only else privacy.text(status.description))
        super().__init__(
            name=privacy.text(span.name),
            context=span.context,
            parent=span.parent,
            resource=resource,
            attributes=privacy.attributes(span.attributes),
            events=[
                Event(privacy.text(it.name), privacy.attributes(it.attributes), it.timestamp) for it in span.events
            ],
            links=[Link(link.context, privacy.attributes(link.attributes)) for link in span.links],
            kind=span.kind,
            status=status,
            start_time=span.start_time,
            end_time=span.end_time,
            instrumentation_scope=span.instrumentation_scope,
        )
        self._lost = (span.dropped_attributes, span.dropped_events, span.dropped_links)

    # `doctor` reports what the SDK's limits cost.
    dropped_attributes = property(lambda self: self._lost[0])
    dropped_events = property(lambda self: self._lost[1])
    dropped_links = property(lambda self: self._lost[2])


class Export:
    def __init__(self, url: str | None, key: str | None, privacy: Privacy, resource: Resource, named: Resource) -> None:
        """`named` is what `init` was told, and goes over the resource of a provider that was there before."""
        self._connect = functools.partial(_otlp.exporter, url=url, key=key)
        self._privacy, self._named, self._resource = privacy, named, resource
        self._merged = (resource, resource.merge(named))
        self._spans, self._logs = self._connect("traces"), self._connect("logs")
        self.outbox = Outbox(self._send)

    def after_fork(self) -> None:
        # A connection that the parent has open must not be shared.
        self._spans, self._logs = self._connect("traces"), self._connect("logs")
        self.outbox.start()

    def put(self, record: ReadableSpan | LateEvent) -> None:
        values = (record.attributes or {}).values()
        self.outbox.put(record, sum([len(value) for value in values if isinstance(value, str)]))

    def close(self, timeout: float) -> None:
        self.outbox.close(timeout)
        self._spans.shutdown()
        self._logs.shutdown()

    def _send(self, batch: list[ReadableSpan | LateEvent]) -> int:
        # An instrumentor of HTTP clients would trace the export, without end.
        context.attach(context.set_value(context._SUPPRESS_INSTRUMENTATION_KEY, True, context.Context()))
        spans = [record for record in batch if isinstance(record, ReadableSpan)]
        events = [record for record in batch if isinstance(record, LateEvent)]
        return _send_as(self._private_span, spans, self._spans) + _send_as(self._log_record, events, self._logs)

    def _private_span(self, span: ReadableSpan) -> ReadableSpan:
        return PrivateSpan(span, self._privacy, self._named_over(span.resource))

    def _log_record(self, event: LateEvent) -> Any:
        private = event._replace(attributes=self._privacy.attributes(event.attributes))
        return _otlp.log_record(*private, self._named_over(self._resource))

    def _named_over(self, resource: Resource) -> Resource:
        if resource is not self._merged[0]:
            self._merged = (resource, resource.merge(self._named))
        return self._merged[1]


def _send_as(convert: Callable[[Any], Any], records: list[Any], exporter: Any) -> int:
    converted = []
    for record in records:
        try:
            converted.append(convert(record))
        except Exception as error:
            warn_once(f"a span that could not be redacted was dropped: {type(error).__name__}")
    try:
        return len(converted) if converted and exporter.export(converted).name == "SUCCESS" else 0
    except Exception as error:
        warn_once(f"an export failed: {type(error).__name__}")
        return 0
