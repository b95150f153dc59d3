"""Small resources, in few words."""


def spec(*ids, argument="tenant"):
    parameters = [{"name": argument, "in": "query", "schema": {"type": "string"}}]
    paths = {f"/{id}": {"get": {"operationId": id, "parameters": parameters}} for id in ids}
    return {"openapi": "3.1.0", "info": {"title": "Test", "version": "1"}, "paths": paths}


def declared(url, **source):
    """With no source, the spec is fetched."""
    api = {"url": url, "openApiSchema": source or {"endpointPath": "/openapi.json"}}
    return {"type": "openapi", "description": "For tests", "openApi": api}


def _resource(kind, name, spec):
    return {"apiVersion": "agent.flokoa.ai/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def tool(name, url, **source):
    return _resource("AgentTool", name, declared(url, **source))


def agent(name, *entries):
    entries = [{"toolRef": {"name": entry}} if isinstance(entry, str) else entry for entry in entries]
    return _resource("Agent", name, {"tools": entries})


def config_map(name, **data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}
