"""The dashboard as the child of a Python session, which sends its options through a pipe."""

import os
import pickle
import signal
import sys
import threading

from metricscope.server import launch


def main() -> None:
    options = launch.Options(**pickle.load(sys.stdin.buffer))
    threading.Thread(target=_stop_with_the_parent, daemon=True).start()
    launch.serve(options)


def _stop_with_the_parent() -> None:
    """The pipe closes however the parent ends, even if it is killed."""
    os.read(sys.stdin.fileno(), 1)
    signal.raise_signal(signal.SIGTERM)


if __name__ == "__main__":
    main()
