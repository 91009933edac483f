"""Lifts OpenTelemetry's limit of 128 attributes, events and links a span, which a long chat passes."""

import os

from opentelemetry.sdk.trace import TracerProvider

from ._faults import quietly

_OPENTELEMETRY_DEFAULT = 128

# Each field of `SpanLimits`, and the variables that set it.
_VARIABLES = {
    "max_attributes": ["OTEL_ATTRIBUTE_COUNT_LIMIT"],
    "max_span_attributes": ["OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT", "OTEL_ATTRIBUTE_COUNT_LIMIT"],
    "max_event_attributes": ["OTEL_EVENT_ATTRIBUTE_COUNT_LIMIT", "OTEL_ATTRIBUTE_COUNT_LIMIT"],
    "max_link_attributes": ["OTEL_LINK_ATTRIBUTE_COUNT_LIMIT", "OTEL_ATTRIBUTE_COUNT_LIMIT"],
    "max_events": ["OTEL_SPAN_EVENT_COUNT_LIMIT"],
    "max_links": ["OTEL_SPAN_LINK_COUNT_LIMIT"],
}


@quietly
def lift_limits(provider: TracerProvider) -> None:
    """A limit that the application chose, in code or by a variable, stays."""
    # A provider has no setter. Its tracers share this object, so those that exist already get the change too.
    limits = provider._span_limits
    for name, variables in _VARIABLES.items():
        if getattr(limits, name) == _OPENTELEMETRY_DEFAULT and not any(each in os.environ for each in variables):
            setattr(limits, name, None)
