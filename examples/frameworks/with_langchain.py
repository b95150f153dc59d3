"""LangChain, with a scripted model: `python with_langchain.py SPEC_URL`."""

import sys
from dataclasses import dataclass
from typing import Any, Self

from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

import toolspan
from toolspan.adapters.langchain import to_tools


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, *_: Any, **__: Any) -> Self:
        return self


@dataclass
class User:
    name: str
    token: str


script = [
    AIMessage("", tool_calls=[{"id": "1", "name": "list_books", "args": {"genre": "history"}}]),
    AIMessage("", tool_calls=[{"id": "2", "name": "create_order", "args": {"book_id": 2, "copies": 1}}]),
    AIMessage("", tool_calls=[{"id": "3", "name": "create_order", "args": {"book_id": 2, "copies": 9}}]),
    AIMessage("I ordered one copy."),
]

with toolspan.load(sys.argv[1], from_context={"customer": "user"}) as toolset:
    tools = to_tools(
        toolset,
        auth=lambda runtime: {"token": runtime.context.token},
        context=lambda runtime: {"user": runtime.context.name},
    )
    model = ScriptedModel(messages=iter(script))
    agent = create_agent(model, tools, context_schema=User, checkpointer=InMemorySaver())
    user, thread = User("ada", "demo-token"), RunnableConfig(configurable={"thread_id": "1"})
    result = agent.invoke({"messages": [HumanMessage("A history book")]}, thread, context=user)
    while "__interrupt__" in result:
        answers = {}
        for pause in result["__interrupt__"]:
            [call] = pause.value["action_requests"]
            print("asked:", call["description"])
            # Here a person decides.
            answers[pause.id] = {
                "decisions": [{"type": "approve" if call["args"]["copies"] == 1 else "reject"}]
            }
        result = agent.invoke(Command(resume=answers), thread, context=user)
    for message in result["messages"]:
        if isinstance(message, ToolMessage):
            print("told:", message.text)
    print("answer:", result["messages"][-1].text)
