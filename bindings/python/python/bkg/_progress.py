"""Progress of long work."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Callback: TypeAlias = Callable[[str, int, int], object]
Progress: TypeAlias = Callback | bool | None

_QUIET_SECONDS = 0.5


@contextmanager
def showing(progress: Progress) -> Iterator[Callback | None]:
    """With `None`, a line is drawn only on a terminal or in a notebook."""
    if callable(progress):
        yield progress
        return
    if progress is None:
        is_terminal = sys.stderr is not None and sys.stderr.isatty()
        progress = is_terminal or "ipykernel" in sys.modules
    start, shown = time.monotonic(), ""
    starts: dict[str, float] = {}

    def draw(stage: str, done: int, total: int) -> None:
        nonlocal shown
        share = done / max(total, 1)
        elapsed = time.monotonic() - starts.setdefault(stage, time.monotonic())
        line = f"{stage}: {share:.0%}"
        if share == 1:
            del starts[stage]
        elif share >= 0.1:
            line += f", about {elapsed * (1 - share) / share:.0f} s left"
        line = line.ljust(len(shown))
        if line != shown and time.monotonic() > start + _QUIET_SECONDS:
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
            shown = line

    try:
        yield draw if progress else None
    finally:
        if shown:
            print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)
