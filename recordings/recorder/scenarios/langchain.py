"""LangChain's models, chains and retrievers, and a LangGraph agent."""

from typing import Any

from langchain_anthropic import ChatAnthropic
from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.tools import tool
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_openai import ChatOpenAI, OpenAIEmbeddings
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from scenarios import story
from scenarios.harness import Script, suite, twice
from scenarios.openai_chat import IMAGE

TOOLS = [tool(function) for function in story.TOOLS.values()]


def model(provider: str, **options: Any) -> Any:
    settings = {"temperature": story.TEMPERATURE, "max_tokens": story.MAX_TOKENS, "max_retries": 0}
    if provider == "anthropic":
        return ChatAnthropic(**settings | {"model": story.CLAUDE} | options)
    return ChatOpenAI(**settings | {"model": story.GPT, "stream_usage": True} | options)


def chain(provider: str, **options: Any) -> Any:
    prompt = ChatPromptTemplate([("system", story.SYSTEM), ("user", "{question}")])
    return prompt | model(provider, **options) | StrOutputParser()


def conversation(content: str | list[Any]) -> list[Any]:
    return [SystemMessage(story.SYSTEM), HumanMessage(content)]


def plain(provider: str) -> None:
    chain(provider).invoke({"question": story.QUESTION})


def repeated(provider: str) -> None:
    for _ in range(2):
        model(provider).invoke(conversation(story.QUESTION))


def streamed(provider: str) -> None:
    list(chain(provider).stream({"question": story.QUESTION}))


def streamed_without_usage(provider: str) -> None:
    list(model(provider, stream_usage=False).stream(conversation(story.QUESTION)))


def tools(provider: str) -> None:
    bound, messages = model(provider).bind_tools(TOOLS), conversation(story.TOOL_QUESTION)
    answer = bound.invoke(messages)
    results = [each.invoke(call) for each, call in zip(TOOLS, answer.tool_calls, strict=True)]
    bound.invoke([*messages, answer, *results])


def retry(provider: str) -> None:
    twice(lambda: model(provider).invoke(conversation(story.QUESTION)))


def cached(provider: str) -> None:
    for question in (story.QUESTION, story.FOLLOW_UP):
        model(provider).invoke(conversation(question))


def reasoning(provider: str) -> None:
    model(provider, model=story.REASONING_GPT, **story.limits(reasons=True)).invoke(conversation(story.QUESTION))


def image(provider: str) -> None:
    model(provider).invoke(conversation(IMAGE))


def retrieval(provider: str) -> list[str]:
    # The length check would send token ids in place of the texts.
    store = InMemoryVectorStore(OpenAIEmbeddings(model=story.EMBEDDER, check_embedding_ctx_length=False))
    store.add_texts(list(story.DOCUMENTS.values()), ids=list(story.DOCUMENTS))
    found = [each.page_content for each in store.as_retriever(search_kwargs={"k": 2}).invoke(story.SEARCH)]
    model(provider).invoke(conversation(story.grounded(found)))
    return found


def agent(provider: str) -> None:
    bound = model(provider).bind_tools(TOOLS)
    graph = StateGraph(MessagesState)
    graph.add_node("assistant", lambda state: {"messages": [bound.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode(TOOLS))
    graph.add_edge(START, "assistant")
    graph.add_conditional_edges("assistant", tools_condition)
    graph.add_edge("tools", "assistant")
    graph.compile(name="travel_agent").invoke({"messages": conversation(story.TOOL_QUESTION)})


COMMON = [plain, streamed, cached]
OPENAI_ONLY: list[Script] = [repeated, tools, streamed_without_usage, retry, reasoning, image, retrieval, agent]
OPENAI = suite("langchain-openai", [*COMMON, *OPENAI_ONLY], "openai")
ANTHROPIC = suite("langchain-anthropic", COMMON, "anthropic")
