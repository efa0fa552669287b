"""The dashboard in a child process, on a free loopback port."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

COMMAND = [str(Path(sys.executable).with_name("metricscope"))]


@dataclass
class Server:
    url: str
    pid: int
    log: Path

    @property
    def link(self):
        """The address that the command printed, with its token if it has one."""
        return re.search(r"Metricscope is at (\S+)", self.log.read_text())[1]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def dashboard(*arguments, env=None, patience=300, port=None):
    """Run `metricscope ARGUMENTS` until the block ends."""
    port = port or free_port()
    command = [*COMMAND, *map(str, arguments), "--port", str(port), "--no-browser"]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        with log.open("w") as output:
            process = subprocess.Popen(
                command, stdout=output, stderr=output, env={**os.environ, **(env or {})}
            )
        try:
            _wait_for(port, process, log, patience)
            yield Server(f"http://127.0.0.1:{port}", process.pid, log)
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()


def _wait_for(port, process, log, patience):
    deadline = time.monotonic() + patience
    while process.poll() is None and time.monotonic() < deadline:
        try:
            socket.create_connection(("127.0.0.1", port), 1).close()
            return
        except OSError:
            time.sleep(0.05)
    raise RuntimeError(f"The dashboard did not start:\n{log.read_text()}")
