import time
from contextlib import suppress

import psutil


def has_ended(pid):
    """Waits a while. An orphan stays a zombie where nothing reaps it, as in some containers."""
    with suppress(psutil.NoSuchProcess):
        for _ in range(500):
            if psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE:
                return True
            time.sleep(0.01)
        return False
    return True
