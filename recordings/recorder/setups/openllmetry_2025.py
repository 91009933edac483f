# /// script
# dependencies = [
#   "traceloop-sdk==0.40.14",
#   "openai==1.91.0",
#   "anthropic==0.55.0",
#   "langchain==0.3.26",
#   "langchain-openai==0.3.25",
#   "langchain-anthropic==0.3.16",
#   "langgraph==0.4.10",
#   "langgraph-prebuilt==0.2.3",
#   "chromadb==1.0.13",
#   "pinecone-client==5.0.1",
#   "opentelemetry-sdk==1.34.1",
#   "wrapt==1.17.3",
# ]
# ///
"""OpenLLMetry and the libraries around it as they were in mid 2025."""

from opentelemetry.instrumentation.pinecone import PineconeInstrumentor
from scenarios.openllmetry import main

# Traceloop looks for the package `pinecone`, but its instrumentor accepts only `pinecone-client`.
PineconeInstrumentor().instrument()
main({})
