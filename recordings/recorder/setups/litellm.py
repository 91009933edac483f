# /// script
# dependencies = [
#   "litellm==1.114.2",
#   "openai==3.76.1",
#   "opentelemetry-sdk==1.46.1",
#   "opentelemetry-exporter-otlp-proto-http==1.46.1",
# ]
# ///
"""LiteLLM's `otel` callback."""

from scenarios.litellm import main

main()
