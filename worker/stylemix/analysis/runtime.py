"""Settings that numerical libraries read once, when they are first imported."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_cache_path


def configure_process() -> None:
    """Keep compiled code in the user's cache folder, and leave threading to the engine."""
    cache = user_cache_path("stylemix")
    os.environ["NUMBA_CACHE_DIR"] = str(cache / "numba" / _kernel_fingerprint())
    os.environ.setdefault("PYTENSOR_FLAGS", f"base_compiledir='{(cache / 'pytensor').as_posix()}',cxx=")
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"


def _kernel_fingerprint() -> str:
    # numba does not notice when a compiled function's callee changes in another file.
    sources = sorted((Path(__file__).parents[1] / "engine" / "likelihood" / "kernel").glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
