# /// script
# dependencies = [
#   "google-adk==2.17.1",
#   "google-genai==3.12.0",
#   "opentelemetry-sdk==1.45.2",
#   "opentelemetry-exporter-otlp-proto-http==1.45.2",
# ]
# ///
"""Google ADK in its older format, with `call_llm` spans."""

import os

from scenarios.google_adk import SCENARIOS
from scenarios.harness import export_with_otlp, play

os.environ["ADK_TELEMETRY_SCHEMA_VERSION_OPT_IN"] = "1"
export_with_otlp()
play({name: SCENARIOS[name] for name in ("gemini-streamed", "gemini-tools", "gemini-cached-reasoning")})
