# /// script
# dependencies = [
#   "google-adk==2.17.1",
#   "google-genai==3.12.0",
#   "opentelemetry-sdk==1.45.2",
#   "opentelemetry-exporter-otlp-proto-http==1.45.2",
# ]
# ///
"""Google ADK in its default format, with content switched on."""

import os

from scenarios.google_adk import SCENARIOS
from scenarios.harness import export_with_otlp, play

os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "span_and_event"
export_with_otlp()
play(SCENARIOS)
