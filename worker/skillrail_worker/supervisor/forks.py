"""Keeps the pool from forking a child while another thread is importing a module.

The child would inherit that module's lock but not its thread, and wait for ever if it imported
the module too. A crash makes this likely: one thread records it while the pool replaces the child.
"""

import _imp
import os
import sys
import threading
import time
import traceback

PAUSE_SECONDS = 0.01


def fork_only_between_imports() -> None:
    parent = os.getpid()

    def hold_imports() -> None:
        _imp.acquire_lock()  # so that no import begins between the look and the fork
        while os.getpid() == parent and _is_another_thread_importing():
            _imp.release_lock()
            time.sleep(PAUSE_SECONDS)
            _imp.acquire_lock()

    os.register_at_fork(
        before=hold_imports, after_in_parent=_imp.release_lock, after_in_child=_imp.release_lock
    )


def _is_another_thread_importing() -> bool:
    return any(
        frame.f_code.co_filename == "<frozen importlib._bootstrap>"
        for thread, top in sys._current_frames().items()  # noqa: SLF001
        if thread != threading.get_ident()
        for frame, _ in traceback.walk_stack(top)
    )
