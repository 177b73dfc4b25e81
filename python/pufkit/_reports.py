"""What the jobs return."""

from __future__ import annotations

import html
import json
import pathlib
from typing import Any, Dict, Literal

from . import _native
from ._model import Model
from .options import Path


class Record(Dict[str, Any]):
    """A part of a report: a dictionary whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no `{name}`, only {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


class Report:
    """The result of a job. It prints as the `puf` command does, and its attributes are the keys of `puf --json`.

    A report can be pickled. The copy has the figures and the text, but cannot draw plots.
    """

    def __init__(self, report: _native.Report, hidden: str = "") -> None:
        self._report: _native.Report | None = report
        self._hidden = hidden
        self._made: dict[str, str] = {}
        self._fields: Record | None = None

    def to_dict(self) -> dict[str, Any]:
        """Everything in the report, as plain dictionaries and lists."""
        fields: dict[str, Any] = json.loads(self._as("json"))
        return fields

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._record(), name)

    def __getitem__(self, name: str) -> Any:
        return self._record()[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._record()]

    def __repr__(self) -> str:
        return self._as("text").rstrip("\n")

    def __getstate__(self) -> dict[str, Any]:
        made = {form: self._as(form) for form in ("text", "json")}
        return {**self.__dict__, "_report": None, "_fields": None, "_made": made}

    def _record(self) -> Record:
        if self._fields is None:
            self._fields = json.loads(self._as("json"), object_hook=Record)
        return self._fields

    def _whole(self) -> _native.Report:
        if self._report is None:
            raise _native.Error("a copy of a report cannot draw its plots; save them before you pickle it")
        return self._report

    def _as(self, form: str) -> str:
        """The report as "text", "json" or "html", made on first use."""
        if form not in self._made:
            made: str = getattr(self._whole(), form)()
            hidden = json.dumps(self._hidden, ensure_ascii=False)[1:-1] if form == "json" else self._hidden
            self._made[form] = made.replace(hidden, "") if hidden else made
        return self._made[form]


class AttackReport(Report):
    """What an attack found.

    model: The best model.
    verdict: Whether the device was modelled. An attack that finds nothing never shows that it is secure.
    accuracy: The share of readings of unseen challenges that the model predicts. Real values have a `correlation`.
    baseline: That of always giving the commoner answer.
    design: The design that fits, if one does.
    scope: "like-these" if the accuracy holds only for challenges like those that were given.
    """

    model: Model
    verdict: str
    accuracy: float
    baseline: float
    design: str | None
    scope: Literal["all-challenges", "like-these"]
    method: str
    seconds: float


class MeasureReport(Report):
    """The figures of some devices.

    uniformity, reliability: One for each device, at the reference condition. Reliability takes repeated readings.
    uniqueness: The mean distance of two devices; ideally 0.5.
    conditions: The `name`, `reliability` and `bit_error_rate` of each.
    """

    uniformity: list[float]
    reliability: list[float | None]
    uniqueness: float | None
    conditions: list[Record]

    def save_figures(self, folder: Path, *, force: bool = False) -> list[pathlib.Path]:
        """Saves each plot as SVG, PNG and PDF, and each table as CSV and LaTeX, and gives the files."""
        return self._whole().save_figures(folder, force)

    def save_masks(self, folder: Path, *, force: bool = False) -> list[pathlib.Path]:
        """Saves each device's mask of stable bits as CSV, and gives the files."""
        return self._whole().save_masks(folder, force)


class AuditReport(Report):
    """An audit. It prints as its verdict, and a notebook shows its whole page."""

    verdict: Record

    def save(self, path: Path, *, force: bool = False) -> None:
        """Saves the page as one HTML file. Without `force`, it replaces only a page that has not been edited."""
        self._whole().save_page(path, force)

    def save_figures(self, folder: Path, *, force: bool = False) -> list[pathlib.Path]:
        """Saves each plot as SVG, PNG and PDF, and each table as CSV and LaTeX, and gives the files."""
        return self._whole().save_figures(folder, force)

    def _repr_html_(self) -> str | None:
        if self._report is None:
            return None
        # A frame keeps the page's styles and the notebook's apart.
        page = html.escape(self._as("html"))
        return f'<iframe sandbox title="Audit" style="width: 100%; height: 800px; border: 0" srcdoc="{page}"></iframe>'


class DemoReport(Report):
    """The metrics of a simulated board and the attack on it. `audit` has its page."""

    audit: AuditReport
    accuracy: float
    agreement: float
