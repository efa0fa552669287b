"""Any server in a child process."""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def running(command, port, env=None, cwd=None):
    """Run it until the block ends. Gives its log, once it listens on the loopback `port`."""
    with tempfile.NamedTemporaryFile() as output:
        log, env = Path(output.name), {**os.environ, **(env or {})}
        process = subprocess.Popen(command, stdout=output, stderr=output, env=env, cwd=cwd)
        try:
            deadline = time.monotonic() + 300
            while not is_listening(port):
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            yield log
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(20)
            process.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
