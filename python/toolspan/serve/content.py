"""A call's result as MCP content."""

from __future__ import annotations

from base64 import b64encode

from mcp_types import AudioContent, CallToolResult, ContentBlock, ImageContent, TextContent

from .. import Result

# A model's provider may fail the whole turn on another format, or past 5 MB of base64.
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_MEDIA_BYTES = 3_750_000


def answer(result: Result) -> CallToolResult:
    """There is no structured content: `data` has no bound, and an API may stray from its own schema."""
    return CallToolResult(content=[_media(result) or TextContent(text=result.text)], is_error=not result.ok)


def refusal(text: str) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=text)], is_error=True)


def _media(result: Result) -> ContentBlock | None:
    media_type = result.media_type or ""
    if not result.ok or not (media_type in _IMAGES or media_type.startswith("audio/")):
        return None
    if not isinstance(result.data, bytes) or len(result.data) > _MEDIA_BYTES:
        return None
    block = ImageContent if media_type in _IMAGES else AudioContent
    return block(data=b64encode(result.data).decode(), mime_type=media_type)
