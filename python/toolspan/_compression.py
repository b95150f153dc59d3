"""Whether a compressed answer was whole. httpx2 checks that for gzip and zstd alone."""

from __future__ import annotations

import httpx2

_COMPRESSIONS = ("gzip", "deflate", "br", "zstd", "compress")


def check_decoded(response: httpx2.Response) -> None:
    """For an answer that has been read to its end."""
    listed = response.headers.get_list("content-encoding", split_commas=True)
    codings = [coding for coding in map(str.lower, listed) if coding in _COMPRESSIONS]
    if not codings or not response.num_bytes_downloaded:
        return
    # Only its decoders know where their data ends, and it has no public way to them.
    decoder = getattr(response, "_decoder", None)
    if decoder is None:
        return
    used = [
        one.decompressor for one in getattr(decoder, "children", [decoder]) if hasattr(one, "decompressor")
    ]
    name = ", ".join(codings)
    if len(used) < len(codings):
        raise httpx2.DecodingError(f"the answer is compressed with {name}, which is not supported")
    if not all(one.is_finished() if hasattr(one, "is_finished") else one.eof for one in used):
        raise httpx2.DecodingError(f"the answer's {name} data is incomplete")
