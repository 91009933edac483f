# /// script
# dependencies = [
#   "anthropic==2.25.0",
#   "opentelemetry-sdk==1.46.1",
#   "opentelemetry-exporter-otlp-proto-http==1.46.1",
# ]
# ///
"""The spans that Anthropic's client makes by itself, with their content switched on."""

from anthropic import beta_tool
from scenarios import anthropic_messages, story
from scenarios.harness import export_with_otlp, play, suite


def agent() -> None:
    request = anthropic_messages.request(story.TOOL_QUESTION, tools=[beta_tool(tool) for tool in story.TOOLS.values()])
    anthropic_messages.client().beta.messages.tool_runner(**request).until_done()


export_with_otlp()
anthropic_messages.client_options["open_telemetry"] = {
    "conversation_id": story.SESSION_ID,
    "traces": {"content_mode": "content"},
}

play(anthropic_messages.SCENARIOS | suite("anthropic", [agent]), user_id=None)
