"""Temporary folders for users' files, which do not outlive the process that made them."""

import atexit
import os
import shutil
import signal
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = "metricscope-"
# The system lets go of the lock when its process dies. The mark shows that it was ever taken.
_LOCK, _MARK = ".lock", ".in-use"


def scratch_folder(purpose: str) -> Path:
    folder = Path(tempfile.mkdtemp(prefix=f"{_PREFIX}{purpose}-"))
    lock = FileLock(folder / _LOCK, thread_local=False)
    lock.acquire()
    (folder / _MARK).touch()

    @atexit.register
    def remove() -> None:
        lock.release()
        shutil.rmtree(folder, ignore_errors=True)

    return folder


def clear_leftovers() -> None:
    """Remove the folders of this user's processes that were killed before they could."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):  # A lock that is held raises TimeoutError, which is one.
            own = not hasattr(os, "getuid") or folder.lstat().st_uid == os.getuid()
            if own and not folder.is_symlink() and (folder / _MARK).exists():
                with FileLock(folder / _LOCK, blocking=False):
                    pass
                shutil.rmtree(folder, ignore_errors=True)


def stop_on_hang_up() -> None:
    """Closing the terminal then ends the process as SIGTERM does, with its files removed."""
    settable = hasattr(signal, "SIGHUP") and threading.current_thread() is threading.main_thread()
    if settable and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # Not under nohup.
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
