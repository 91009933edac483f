"""What both generations of OpenLLMetry play."""

from traceloop.sdk import Traceloop

from scenarios import anthropic_messages, langchain, openai_chat, openai_responses, story, vector_stores
from scenarios.harness import MOCK_URL, bare, play


def main() -> None:
    Traceloop.init(app_name="travel-desk", api_endpoint=MOCK_URL, telemetry_enabled=False)
    Traceloop.set_association_properties({"session_id": story.SESSION_ID, "user_id": story.USER_ID})
    scenarios = openai_chat.SCENARIOS | openai_responses.SCENARIOS | anthropic_messages.SCENARIOS
    scenarios |= vector_stores.SCENARIOS | langchain.OPENAI | langchain.ANTHROPIC
    play(scenarios | bare(scenarios, "anthropic-plain", "anthropic-streamed", "langchain-anthropic-plain"))
