# /// script
# dependencies = [
#   "opentelemetry-instrumentation-openai-v2==2.4b0",
#   "opentelemetry-util-genai==0.4b0",
#   "openai==3.76.1",
#   "httpx==0.29.0",
#   "opentelemetry-sdk==1.46.1",
#   "opentelemetry-exporter-otlp-proto-http==1.46.1",
# ]
# ///
"""OpenTelemetry's OpenAI instrumentor in its newer mode: messages on the span, and again in one log record."""

import os

from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor
from scenarios import openai_chat
from scenarios.harness import export_with_otlp, play

os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"
os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "span_and_event"
export_with_otlp()
OpenAIInstrumentor().instrument()

play(openai_chat.SCENARIOS, session_id=None, user_id=None)
