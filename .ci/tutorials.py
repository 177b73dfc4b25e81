"""Runs the code of tutorials and other pages, each in an empty folder, and compares its output with the page's.

In a Markdown page, every `python` and `sh` block runs, unless it is marked `no-run`. A `text` block straight after one
is its output. Figures may differ, since times and the last digits of a fit depend on the machine; the words may not.
With `--record`, the pages get the new output.
"""

import argparse
import contextlib
import difflib
import io
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbclient
import nbformat
import traitlets.config

BLOCK = re.compile(
    r"^```(?P<language>python|sh)\n(?P<code>.*?)^```\n(?:\n```text\n(?P<output>.*?)^```\n)?", re.DOTALL | re.MULTILINE
)


def words(output: str) -> list[str]:
    """What must stay the same. The line about the search names the processor's vector instructions."""
    lines = [line for line in output.splitlines() if not line.startswith("Search ")]
    return [" ".join(re.sub(r"-?\d[\d,.]*(e-?\d+)?", "#", line).split()) for line in lines]


def differences(expected: str, found: str) -> list[str]:
    return list(difflib.unified_diff(words(expected), words(found), "page", "run", lineterm=""))


def run_block(language: str, code: str, names: dict[str, Any]) -> str:
    if language == "sh":
        return subprocess.run(["bash", "-euc", code], check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(code, names)  # noqa: S102
    return output.getvalue()


def run_markdown(page: str) -> tuple[str, list[str]]:
    """The page with its new output, and how that differs from the old."""
    names: dict[str, Any] = {}
    changes: list[str] = []

    def rerun(block: re.Match[str]) -> str:
        output = run_block(block["language"], block["code"], names)
        if block["output"] is None:
            return block[0]
        changes.extend(differences(block["output"], output))
        return page[block.start() : block.start("output")] + output + "```\n"

    return BLOCK.sub(rerun, page), changes


def run_notebook(page: str) -> tuple[str, list[str]]:
    """Like `run_markdown`. Only text is stored, which keeps the file small and readable."""

    def text(cell: Any) -> str:
        shown = "".join(part.get("text") or part["data"]["text/plain"] + "\n" for part in cell.outputs)
        # What stands before a carriage return was a line of progress.
        return "".join(line.rpartition("\r")[2] + "\n" for line in shown.split("\n")[:-1])

    notebook = nbformat.reads(page, as_version=4)  # type: ignore[no-untyped-call]
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    expected = [text(cell) for cell in cells]
    no_open_ports = traitlets.config.Config(KernelManager={"transport": "ipc"})
    nbclient.NotebookClient(notebook, record_timing=False, config=no_open_ports).execute()
    changes = [line for cell, old in zip(cells, expected, strict=True) for line in differences(old, text(cell))]
    for cell in cells:
        stream = {"output_type": "stream", "name": "stdout", "text": text(cell)}
        cell.outputs = [nbformat.from_dict(stream)] if stream["text"] else []  # type: ignore[no-untyped-call]
    notebook.metadata.pop("language_info", None)
    return nbformat.writes(notebook) + "\n", changes  # type: ignore[no-untyped-call]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--record", action="store_true", help="write the output into the pages")
    args = parser.parse_args()
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    has_changed = False
    for path in args.pages:
        print(path, flush=True)
        run, page = run_notebook if path.suffix == ".ipynb" else run_markdown, path.read_text(encoding="utf-8")
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            page, changes = run(page)
        if args.record:
            path.write_text(page, encoding="utf-8")
        elif changes:
            print(*changes, sep="\n")
            has_changed = True
    return int(has_changed)


if __name__ == "__main__":
    sys.exit(main())
