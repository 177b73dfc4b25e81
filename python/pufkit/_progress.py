"""One line that shows how a long call is going, and is cleared when the call ends."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from typing_extensions import Self

# A call that ends sooner shows nothing, unless progress was asked for.
QUIET_SECONDS = 1.0


class Progress:
    """The native module calls it ten times a second. By default it shows only on a terminal or in a notebook."""

    __slots__ = ("_doing", "_wanted", "_width")

    def __init__(self, doing: str, wanted: bool | None) -> None:
        self._doing = doing
        self._wanted = wanted
        self._width = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=_stream(), flush=True)

    def __call__(self, seconds: float, search: tuple[int, int, float] | None) -> None:
        if not (seconds >= QUIET_SECONDS and _is_watched() if self._wanted is None else self._wanted):
            return
        line = f"{self._doing}, {seconds:.0f} s"
        if search is not None:
            runs, samples, accuracy = search
            line += f": run {runs}, {samples // 1_000_000}M samples"
            line += f", best so far {accuracy:.2%}" if accuracy > 0 else ""
        self._width = max(self._width, len(line))
        print(f"\r{line:{self._width}}", end="", file=_stream(), flush=True)


def _is_notebook() -> bool:
    return "ipykernel" in sys.modules


def _is_watched() -> bool:
    return _is_notebook() or (sys.stderr is not None and sys.stderr.isatty())


def _stream() -> TextIO:
    # A notebook shows standard error as an alarm.
    return sys.stdout if _is_notebook() else sys.stderr
