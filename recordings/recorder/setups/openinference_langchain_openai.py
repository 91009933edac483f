# /// script
# dependencies = [
#   "openinference-instrumentation-langchain==0.1.90",
#   "openinference-instrumentation-openai==0.1.81",
#   "openai==3.76.1",
#   "langchain==1.7.1",
#   "langchain-openai==1.8.11",
#   "langchain-anthropic==1.9.3",
#   "langgraph==1.3.6",
#   "numpy==2.4.6",
#   "opentelemetry-instrumentation==0.67b1",
#   "opentelemetry-sdk==1.46.1",
#   "opentelemetry-exporter-otlp-proto-http==1.46.1",
# ]
# ///
"""OpenInference on both LangChain and the OpenAI client below it, so that each call is reported twice."""

from openinference.instrumentation import using_attributes
from openinference.instrumentation.langchain import LangChainInstrumentor
from openinference.instrumentation.openai import OpenAIInstrumentor
from scenarios import langchain, story
from scenarios.harness import bare, export_with_otlp, play

export_with_otlp()
LangChainInstrumentor().instrument()
OpenAIInstrumentor().instrument()

scenarios = langchain.OPENAI | bare(langchain.OPENAI, "langchain-openai-repeated", "langchain-openai-streamed")
for adds_nothing in ("tools", "reasoning", "image"):
    del scenarios[f"langchain-openai-{adds_nothing}"]
play(scenarios, identify=lambda: using_attributes(session_id=story.SESSION_ID, user_id=story.USER_ID))
