# /// script
# dependencies = [
#   "langfuse==5.3.0",
#   "openai==3.76.1",
#   "anthropic==2.25.0",
#   "langchain==1.7.1",
#   "langchain-openai==1.8.11",
#   "langchain-anthropic==1.9.3",
#   "langgraph==1.3.6",
#   "numpy==2.4.6",
# ]
# ///
"""The Langfuse SDK: its OpenAI wrapper, its LangChain handler, and observations made by hand."""

import importlib

from langchain_core.runnables import RunnableLambda
from langfuse import Langfuse, propagate_attributes
from langfuse.langchain import CallbackHandler
from scenarios import langchain, openai_chat, openai_responses, story
from scenarios.harness import MOCK_URL, Scenario, play, suite

langfuse = Langfuse(public_key="pk-lf-mock", secret_key="sk-lf-mock", base_url=MOCK_URL)


def retrieval() -> list[str]:
    found = list(story.DOCUMENTS.values())[:2]
    with langfuse.start_as_current_observation(as_type="retriever", name="search", input=story.SEARCH) as search:
        search.update(output=found)
    openai_chat.ask(story.grounded(found))
    return found


def with_handler(scenario: Scenario) -> Scenario:
    return lambda: RunnableLambda(lambda _: scenario(), name="answer").invoke("", {"callbacks": [CallbackHandler()]})


def play_all(scenarios: dict[str, Scenario]) -> None:
    play(
        scenarios,
        identify=lambda: propagate_attributes(session_id=story.SESSION_ID, user_id=story.USER_ID),
        request=lambda: langfuse.start_as_current_observation(name="request"),
    )


chains = langchain.OPENAI | langchain.ANTHROPIC
chosen = ("langchain-openai-retrieval", "langchain-openai-agent", "langchain-anthropic-cached")
play_all({name: with_handler(chains[name]) for name in chosen})

# Importing the wrapper patches OpenAI's client for good, so it comes after LangChain has used that client.
importlib.import_module("langfuse.openai")
play_all(openai_chat.SCENARIOS | openai_responses.SCENARIOS | suite("openai", [retrieval]))
