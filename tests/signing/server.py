"""The judges of signatures and certificates, for Node's tests. It prints a URL that lists them."""

import signal
import ssl
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

sys.path.append(str(Path(__file__).parents[1] / "python"))
import aws
import loopback
from certificates import Authority


def main(stack):
    folder = Path(stack.enter_context(TemporaryDirectory()))
    authority = Authority(folder)
    other = stack.enter_context(
        authority.api(lambda _: (200, {"offered": any(other.offered)}), ssl.CERT_OPTIONAL)
    )

    def answer(request):
        return (307, {}, {"location": other.url}) if request.method == "POST" else (200, loopback.SPEC)

    scene = {
        "aws": {
            "url": stack.enter_context(loopback.api(aws.judge)).url,
            "key": aws.KEY,
            "spec": aws.SPEC,
            "calls": aws.calls(seed=2, count=100),
        },
        "tls": {
            "url": stack.enter_context(authority.api(answer)).url,
            "other": other.url,
            "folder": str(folder),
        },
    }
    print(stack.enter_context(loopback.api(lambda _: (200, scene))).url, flush=True)
    Event().wait()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with ExitStack() as stack:
        main(stack)
