"""One scripted turn of an agent: `python agent_turn.py SPEC_URL`."""

import sys

import toolspan

# What a model might ask for, once it has been given `tools.definitions("anthropic")`.
CALLS = [
    ("list_books", '{"genre": "history"}'),
    ("create_order", '{"book": 2, "copies": 50}'),
    ("create_order", '{"book_id": "2", "copies": 1}'),
]

with toolspan.load(sys.argv[1], auth={"token": "demo-token"}, from_context={"customer": "user"}) as tools:
    print("tools:", ", ".join(definition["name"] for definition in tools.definitions("anthropic")))
    for name, arguments in CALLS:
        print(f"\nmodel: {name} {arguments}")
        result = tools.call(name, arguments, context={"user": "customer-7"})
        print(f"{result.outcome}: {result.text}")
        if result.outcome == "needs_approval":
            print(f"approving {result.request}")
            result = tools.call(name, arguments, context={"user": "customer-7"}, approved=True)
            print(f"{result.outcome}: {result.text}")
