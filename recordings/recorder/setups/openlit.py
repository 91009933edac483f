# /// script
# dependencies = [
#   "openlit==1.45.0",
#   "openai==2.54.0",
#   "anthropic==0.125.0",
# ]
# ///
"""OpenLIT, with the newest clients that it allows."""

import openlit
from scenarios import anthropic_messages, openai_chat, openai_responses, story
from scenarios.harness import MOCK_URL, play

# The price file stands in for the list that OpenLIT downloads. It leaves out o4-mini, to show an unknown model.
openlit.init(application_name="travel-desk", otlp_endpoint=MOCK_URL, pricing_json="setups/openlit_prices.json")

play(
    openai_chat.SCENARIOS | openai_responses.SCENARIOS | anthropic_messages.SCENARIOS,
    identify=lambda: openlit.using_attributes({"session.id": story.SESSION_ID, "user.id": story.USER_ID}),
)
