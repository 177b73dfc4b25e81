"""The `puf` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the command, and gives its exit status."""
    # The command handles Ctrl-C itself. Python's handler would raise KeyboardInterrupt after it has printed its result.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(sys.argv)
