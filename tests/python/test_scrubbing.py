"""A catalog's secrets, which a toolset holds only once a call has read them."""

import pytest
from loopback import SPEC, api

import toolspan

KEYS = {"secret:pay": "pay-0123456789", "secret:logs": "logs-9876543210"}


def failing_handler(tools):
    def export(_arguments, _context):
        raise RuntimeError(" ".join(KEYS.values()))

    call = {"type": "tool_use", "id": "t", "name": "export", "input": {}}
    response = {"type": "message", "role": "assistant", "content": [call]}
    return tools.respond(response, handlers={"export": export}).results[0].text


@pytest.fixture
def url():
    with api(lambda _: (200, list(KEYS.values()))) as server:
        yield server.url


def test_a_secret_is_masked_everywhere_once_its_own_provider_has_read_it(url):
    asked = []
    with toolspan.Catalog(resolver=lambda reference: asked.append(reference) or KEYS[reference]) as catalog:
        for name in ("pay", "logs"):
            catalog.add_provider(
                name, SPEC, base_url=url, prefix=name, credential={"token": f"secret:{name}"}
            )
        tools = catalog.toolset()
        assert tools.call("pay_me").data == ["***", KEYS["secret:logs"]]
        catalog.edit_provider("pay", timeout=5)
        assert tools.call("logs_me").data == ["***", "***"]
        assert failing_handler(tools).endswith("RuntimeError: *** ***")
    assert asked == ["secret:pay", "secret:logs"]


def test_a_resolvers_failure_shows_its_reference_and_no_other_secret(url):
    def resolver(reference):
        if reference == "secret:pay":
            return KEYS[reference]
        raise LookupError(f"only {KEYS['secret:pay']} is here")

    with toolspan.Catalog(resolver=resolver) as catalog:
        catalog.add_provider(
            "pay",
            SPEC,
            base_url=url,
            credential={"token": "secret:pay"},
            headers={"X-Api-Key": "secret:logs"},
        )
        text = catalog.execute("me").text
    assert "`secret:logs` cannot be read" in text
    assert "only *** is here" in text
