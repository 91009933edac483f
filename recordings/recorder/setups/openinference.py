# /// script
# dependencies = [
#   "openinference-instrumentation-openai==0.1.81",
#   "openinference-instrumentation-anthropic==3.1.0",
#   "openai==3.76.1",
#   "anthropic==2.25.0",
#   "opentelemetry-instrumentation==0.67b1",
#   "opentelemetry-sdk==1.46.1",
#   "opentelemetry-exporter-otlp-proto-http==1.46.1",
# ]
# ///
"""OpenInference on the providers' own clients."""

from openinference.instrumentation import using_attributes
from openinference.instrumentation.anthropic import AnthropicInstrumentor
from openinference.instrumentation.openai import OpenAIInstrumentor
from scenarios import anthropic_messages, openai_chat, openai_responses, story
from scenarios.harness import bare, export_with_otlp, play

export_with_otlp()
OpenAIInstrumentor().instrument()
AnthropicInstrumentor().instrument()

scenarios = openai_chat.SCENARIOS | openai_responses.SCENARIOS | anthropic_messages.SCENARIOS
scenarios |= bare(scenarios, "anthropic-streamed-helper")
play(scenarios, identify=lambda: using_attributes(session_id=story.SESSION_ID, user_id=story.USER_ID))
