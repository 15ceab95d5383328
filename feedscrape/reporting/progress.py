"""The progress bar."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

Counts = Callable[[], dict[str, tuple[int, int]]]  # label: done, of how many

_REFRESH = 0.2  # seconds


@asynccontextmanager
async def progress_bar(counts: Counts) -> AsyncIterator[None]:
    """Shown only on a terminal, and gone afterwards."""
    if not (sys.stdout.isatty() and sys.stderr.isatty()):
        yield
        return
    drawing = asyncio.create_task(_draw(counts))
    try:
        yield
    finally:
        drawing.cancel()
        with suppress(asyncio.CancelledError):
            await drawing


async def _draw(counts: Counts) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        rows = {label: bar.add_task(label, total=None, visible=False) for label in counts()}
        while True:
            for label, (done, total) in counts().items():
                bar.update(rows[label], completed=done, total=total, visible=total > 0)
            bar.refresh()
            await asyncio.sleep(_REFRESH)
