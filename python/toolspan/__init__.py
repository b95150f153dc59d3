"""Turns an OpenAPI document into tools that an AI agent can call, and runs those calls safely."""

# The command needs none of the library and must start quickly, so the library is imported when it is
# first used. Even `typing` would be felt.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from ._api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # `from . import _core` asks here before it imports.
        if name.startswith("_") and name != "__all__":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import _api

        globals()[name] = value = getattr(_api, name)
        return value

    def __dir__() -> list[str]:
        return __getattr__("__all__")
