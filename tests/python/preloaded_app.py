"""A WSGI application that loads its toolset, and so opens a connection, before gunicorn forks."""

import json
import os

import toolspan

tools = toolspan.load(os.environ["API"] + "/openapi.json", base_url=os.environ["API"], retries=0)


def app(environ, start_response):
    result = tools.call("me", auth={"token": f"token-of-{environ['QUERY_STRING']}"})
    start_response("200 OK", [("content-type", "application/json")])
    return [json.dumps({"worker": os.getpid(), **result.data}).encode()]
