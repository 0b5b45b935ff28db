"""The `novu-agents` command."""

import signal
import sys

from . import _native


def _installed_from() -> str | None:
    """Where pip got this package, so that `novu-agents new` can make a project depend on the same."""
    import json
    from importlib.metadata import distributions

    for distribution in distributions(name="novu-agents"):
        if record := distribution.read_text("direct_url.json"):
            origin = json.loads(record)
            url: str = origin["url"]
            return f"git+{url}#{origin['vcs_info']['commit_id']}" if "vcs_info" in origin else url
    return None


def main() -> int:
    """Runs the command, and returns its exit code."""
    # Python's own handler only sets a flag, which nothing reads until the command returns.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    arguments = sys.argv[1:]
    if arguments[:1] == ["new"] and (origin := _installed_from()):
        arguments[1:1] = ["--installed-from", origin]
    return _native.run_command(["novu-agents", *arguments])


if __name__ == "__main__":
    sys.exit(main())
