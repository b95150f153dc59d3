"""Google's Agent Development Kit, with a scripted model: `python with_adk.py SPEC_URL`."""

import asyncio
import sys
from collections.abc import AsyncGenerator

from google.adk.agents import LlmAgent
from google.adk.models import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.adk.runners import InMemoryRunner
from google.genai.types import FunctionResponse, ModelContent, Part, UserContent

import toolspan
from toolspan.adapters.adk import to_tools

# Not in the session's state, which is stored.
TOKENS = {"ada": "demo-token"}
script = [
    Part.from_function_call(name="list_books", args={"genre": "history"}),
    Part.from_function_call(name="create_order", args={"book_id": 2, "copies": 1}),
    Part.from_function_call(name="create_order", args={"book_id": 2, "copies": 9}),
    Part(text="I ordered one copy."),
]


class ScriptedModel(BaseLlm):
    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        for part in llm_request.contents[-1].parts or []:
            if part.function_response:
                print("told:", *(part.function_response.response or {}).values())
        yield LlmResponse(content=ModelContent(script.pop(0)))


async def main() -> None:
    async with await toolspan.aload(sys.argv[1], from_context={"customer": "user"}) as toolset:
        tools = to_tools(
            toolset,
            auth=lambda run: {"token": TOKENS[run.user_id]},
            context=lambda run: {"user": run.user_id},
        )
        runner = InMemoryRunner(LlmAgent(name="shop", model=ScriptedModel(model="scripted"), tools=[*tools]))
        session = await runner.session_service.create_session(app_name=runner.app_name, user_id="ada")
        parts = [Part(text="A history book")]
        while parts:
            message, parts = UserContent(parts), []
            async for event in runner.run_async(user_id="ada", session_id=session.id, new_message=message):
                for call in event.get_function_calls():
                    if call.name == "adk_request_confirmation" and call.args:
                        print("asked:", call.args["toolConfirmation"]["hint"])
                        # Here a person decides.
                        answer = {"confirmed": call.args["originalFunctionCall"]["args"]["copies"] == 1}
                        response = FunctionResponse(id=call.id, name=call.name, response=answer)
                        parts.append(Part(function_response=response))
                if event.content and event.content.parts and event.content.parts[0].text:
                    print("answer:", event.content.parts[0].text)


asyncio.run(main())
