"""`metricscope.dashboard`: the whole app, in a child process."""

import atexit
import html
import os
import pickle
import re
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from typing import Any, Self

from metricscope.api.loading import opened
from metricscope.api.wording import in_python
from metricscope.cli import open as open_command
from metricscope.cli.dashboard import check_address
from metricscope.notebook.outputs import Output, kernel

_STOPPING_SECONDS = 10
_LINK = re.compile(r"Metricscope is at (\S+)")


def dashboard(truth: Any = None, pred: Any = None, **options: Any) -> "Dashboard":
    """Open the whole app on the data. It returns at once, and shows the link when that works.

    `truth` and `pred` are (n,) or (n, k) for rows and (n, height, width) for masks, or anything
    else that `load` takes or returns. The keywords are those of `metricscope open`, such as
    `cost_fn`, `meta`, `live`, `port`, `host` and `require_token`. The data reaches the server
    through a pipe, and is not written to disk.

    >>> import metricscope as ms
    >>> with ms.dashboard([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], cost_fn=5) as app:
    ...     app.running
    True
    """
    with in_python():
        args, project, _ = opened(open_command, truth, pred, options)
        check_address(args.host, args.port)
        kept = open_command.kept_id(args)
    return Dashboard(
        host=args.host,
        port=args.port,
        require_token=args.require_token,
        opened=None if kept else project,
        project=kept,
    )


class Dashboard:
    """It runs until `stop()`, the end of a `with` block, or the end of this Python."""

    def __init__(self, **options: object) -> None:
        """`options` are those of `server.launch.Options`, which would import Streamlit here."""
        # Streamlit runs once in a process, and takes over its signals and Plotly's theme.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "metricscope.server.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            # Interrupting a cell then leaves it running.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        atexit.register(self.stop)
        self._link: str | None = None
        self._log: deque[str] = deque(maxlen=20)
        self._stopped, self._settled = False, threading.Event()
        self._output = Output()
        if kernel() is not None:
            self._output.show(*self._status())
        message = [pickle.dumps(options)]
        self._watcher = threading.Thread(target=self._watch, args=(message,), daemon=True)
        self._watcher.start()

    @property
    def url(self) -> str:
        """The link, with its token if it has one. This waits until the server is listening."""
        self._settled.wait()
        if self._link is None:
            raise RuntimeError(self._status()[1])
        return self._link

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        """End the server. Work that was not kept as a project ends with it."""
        atexit.unregister(self.stop)
        self._stopped = True
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_STOPPING_SECONDS)
        self._process.kill()
        self._process.wait()
        self._watcher.join(_STOPPING_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return self._status()[1]

    def _ipython_display_(self) -> None:
        """The cell that started it has its link already."""
        if kernel() is None:
            print(repr(self))
        elif not self._output.is_in_this_cell:
            self._output.show(*self._status())

    def _watch(self, message: list[bytes]) -> None:
        """Hand the data over, letting go of it, and then listen until the server ends."""
        into, out = self._process.stdin, self._process.stdout
        assert into is not None
        assert out is not None
        with suppress(OSError):  # It ended early, and its output says why.
            into.write(message.pop())
            into.flush()
        for line in out:
            self._log.append(line.decode(errors="replace"))
            if self._link is None and (found := _LINK.match(self._log[-1])):
                self._link = found[1]
                self._announce()
        with suppress(OSError), out:
            into.close()
        self._process.wait()
        self._announce()

    def _announce(self) -> None:
        try:
            if self._output.shown:
                self._output.update(*self._status())
            elif not self._stopped:
                print(repr(self), flush=True)
        finally:
            self._settled.set()

    def _status(self) -> tuple[str, str]:
        """As HTML, and as text."""
        if self._stopped:
            text = "Metricscope has stopped."
        elif not self.running:
            text = f"Metricscope ended by itself:\n{''.join(self._log)}"
        elif self._link is None:
            text = "Metricscope is starting…"
        else:
            link = html.escape(self._link)
            anchor = f'<a href="{link}" target="_blank" rel="noopener">{link}</a>'
            return f"Metricscope is at {anchor}", f"Metricscope is at {self._link}"
        return f'<div style="white-space: pre-wrap">{html.escape(text)}</div>', text
