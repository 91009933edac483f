# /// script
# dependencies = [
#   "traceloop-sdk==0.62.4",
#   "openai==3.76.1",
#   "anthropic==2.25.0",
#   "langchain==1.7.1",
#   "langchain-openai==1.8.11",
#   "langchain-anthropic==1.9.3",
#   "langgraph==1.3.6",
#   "chromadb==1.5.9",
#   "pinecone==8.1.2",
# ]
# ///
"""OpenLLMetry today, with the last Pinecone client that it instruments."""

from scenarios import anthropic_messages, openai_responses
from scenarios.harness import bare
from scenarios.openllmetry import main

main(openai_responses.SCENARIOS | bare(anthropic_messages.SCENARIOS, "anthropic-plain", "anthropic-streamed"))
