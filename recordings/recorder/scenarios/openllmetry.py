"""What both generations of OpenLLMetry play."""

from traceloop.sdk import Traceloop

from scenarios import anthropic_messages, langchain, openai_chat, story, vector_stores
from scenarios.harness import MOCK_URL, Suite, play


def main(more: Suite) -> None:
    Traceloop.init(app_name="travel-desk", api_endpoint=MOCK_URL, telemetry_enabled=False)
    Traceloop.set_association_properties({"session_id": story.SESSION_ID, "user_id": story.USER_ID})
    scenarios = openai_chat.SCENARIOS | anthropic_messages.SCENARIOS
    scenarios |= vector_stores.SCENARIOS | langchain.OPENAI | langchain.ANTHROPIC
    play(scenarios | more)
