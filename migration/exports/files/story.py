"""The made-up content of every file here: three requests to a bicycle shop's assistant.

The text has quotes of both kinds, a line break, a backslash and non-ASCII letters, which each form escapes its own way.
"""

from datetime import UTC, datetime, timedelta

START = datetime(2025, 11, 4, 9, 0, 0, 123000, tzinfo=UTC)
MODEL = "gpt-4o-mini"
SYSTEM = "You help the customers of a bicycle shop. Answer from the documents."
SESSION = "session-7"
USER = "user-42"
TAGS = ["shop", "beta"]
METADATA = {"plan": "pro", "seats": 3}

RAG_TRACE = "a1" * 16
RAG_QUESTION = 'Can I return the "Zürich" helmet?\nIt\'s unused.'
RAG_ANSWER = "Yes, within 30 days, for the full 89 € (form A\\2)."
DOCUMENTS = [
    ("returns", "Unused goods can be returned within 30 days.", 0.91),
    ("helmets", "The Zürich helmet costs 89 €. It's sold in three sizes.", 0.62),
]

AGENT_TRACE = "b2" * 16
AGENT_QUESTION = "Where is order 1042?"
AGENT_ANSWER = "Order 1042 has shipped."
TOOL_ARGUMENTS = '{"order": 1042}'
TOOL_RESULT = '{"status": "shipped"}'
TOOL_CALL = {"id": "call_1", "type": "function", "function": {"name": "find_order", "arguments": TOOL_ARGUMENTS}}
TOOL_FUNCTION = {
    "name": "find_order",
    "description": "Looks up an order.",
    "parameters": {"type": "object", "properties": {"order": {"type": "integer"}}},
}

FAILED_TRACE = "c3" * 16
FAILED_QUESTION = "Do you repair tandems?"
FAILURE = "The model timed out"


def at(seconds: float) -> datetime:
    return START + timedelta(seconds=seconds)
