"""The travel desk that every scenario plays."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

SESSION_ID = "session-7"
USER_ID = "user-42"
TEMPERATURE = 0.25
MAX_TOKENS = 300
# Reasoning models take no other temperature, and need room to think.
REASONING_TEMPERATURE = 1
REASONING_MAX_TOKENS = 2000
THINKING = {"type": "enabled", "budget_tokens": 1024}

GPT = "gpt-4o-mini"
REASONING_GPT = "o4-mini"
EMBEDDER = "text-embedding-3-small"
CLAUDE = "claude-sonnet-4-5"
GEMINI = "gemini-2.5-flash"

SYSTEM = "You are a concise travel assistant."
QUESTION = "What should I pack for Lisbon in May?"
FOLLOW_UP = "How do I get around?"
TOOL_QUESTION = "How is the weather in Lisbon, and is a hotel room free?"
IMAGE_QUESTION = "Which city is in this picture?"
SEARCH = "Which tram goes to the castle?"
DOCUMENTS = {
    "guide-1": "Tram 28 stops below the castle.",
    "guide-2": "The castle opens at nine.",
    "guide-3": "Belem is known for its pastry.",
}

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
PNG_URL = f"data:image/png;base64,{PNG}"


def get_weather(city: str) -> str:
    """Get the weather in a city."""
    return f"Sunny and 21 degrees in {city}."


def find_hotel(city: str) -> str:
    """Find a free hotel room in a city."""
    return f"One room is free in {city}."


TOOLS: dict[str, Callable[[str], str]] = {"get_weather": get_weather, "find_hotel": find_hotel}
TOOL_PARAMETERS = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}


def grounded(documents: list[str]) -> str:
    return "\n".join(["Answer from these notes.", *documents, SEARCH])


def limits(reasons: bool = False) -> Json:
    if reasons:
        return {"temperature": REASONING_TEMPERATURE, "max_tokens": REASONING_MAX_TOKENS}
    return {"temperature": TEMPERATURE, "max_tokens": MAX_TOKENS}
