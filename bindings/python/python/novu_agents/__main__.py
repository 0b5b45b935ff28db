"""The `novu-agents` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the command, and returns its exit code."""
    # Python's own handler only sets a flag, which nothing reads until the command returns.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command(["novu-agents", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
