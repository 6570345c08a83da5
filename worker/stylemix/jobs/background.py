"""Work that servers and workers do every few seconds."""

import logging
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)


def repeat(action: Callable[[], object], seconds: float, stop: threading.Event) -> None:
    """Call `action` in a thread, now and after each pause, whatever it raises."""

    def loop() -> None:
        while not stop.is_set():
            try:
                action()
            except Exception:
                log.exception("background task failed")
            stop.wait(seconds)

    threading.Thread(target=loop, daemon=True).start()
