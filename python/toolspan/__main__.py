"""The `toolspan` command, which is all in the extension."""

import sys

from ._core import run_command


def main() -> None:
    sys.exit(run_command(sys.argv[1:]))


if __name__ == "__main__":
    main()
