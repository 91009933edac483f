# /// script
# dependencies = [
#   "openinference-instrumentation-langchain==0.1.90",
#   "openai==3.76.1",
#   "langchain==1.7.1",
#   "langchain-openai==1.8.11",
#   "langchain-anthropic==1.9.3",
#   "langgraph==1.3.6",
#   "numpy==2.4.6",
#   "anthropic==2.25.0",
#   "opentelemetry-instrumentation==0.67b1",
#   "opentelemetry-sdk==1.46.1",
#   "opentelemetry-exporter-otlp-proto-http==1.46.1",
# ]
# ///
"""OpenInference on LangChain and LangGraph."""

from openinference.instrumentation import using_attributes
from openinference.instrumentation.langchain import LangChainInstrumentor
from scenarios import langchain, story
from scenarios.harness import bare, export_with_otlp, play

export_with_otlp()
LangChainInstrumentor().instrument()

scenarios = langchain.OPENAI | langchain.ANTHROPIC | bare(langchain.ANTHROPIC, "langchain-anthropic-streamed")
play(scenarios, identify=lambda: using_attributes(session_id=story.SESSION_ID, user_id=story.USER_ID))
