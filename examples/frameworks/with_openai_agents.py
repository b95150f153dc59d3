"""The OpenAI Agents SDK, with a scripted model: `python with_openai_agents.py SPEC_URL`."""

import asyncio
import json
import sys

from agents import Agent, Runner, ToolCallOutputItem, set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message, function_call

import toolspan
from toolspan.adapters.openai_agents import to_tools

set_tracing_disabled(True)
model = ScriptedModel(
    [
        [function_call("list_books", {"genre": "history"}, call_id="1")],
        [function_call("create_order", {"book_id": 2, "copies": 1}, call_id="2")],
        [function_call("create_order", {"book_id": 2, "copies": 9}, call_id="3")],
        [assistant_message("I ordered one copy.")],
    ]
)


async def main() -> None:
    async with await toolspan.aload(sys.argv[1], from_context={"customer": "user"}) as toolset:
        tools = to_tools(
            toolset,
            auth=lambda run: {"token": run.context["token"]},
            context=lambda run: {"user": run.context["user"]},
        )
        agent = Agent(name="Shop", model=model, tools=tools)
        result = await Runner.run(agent, "A history book", context={"user": "ada", "token": "demo-token"})
        while result.interruptions:
            state = result.to_state()
            for call in result.interruptions:
                print("asked:", call.name, call.arguments)
                # Here a person decides.
                if json.loads(call.arguments or "{}")["copies"] == 1:
                    state.approve(call)
                else:
                    state.reject(call, rejection_message="The order was denied.")
            result = await Runner.run(agent, state)
        for item in result.new_items:
            if isinstance(item, ToolCallOutputItem):
                print("told:", item.output)
        print("answer:", result.final_output)


asyncio.run(main())
