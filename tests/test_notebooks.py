"""The notebooks run, with no data, and so does each slider at both of its ends.

The cells run in this process, which shares its compiled code with the other tests. ipywidgets itself would
catch an error in a slider's function and show it, so `interact` is replaced by one that lets it through.
"""

import ast
import json
import linecache
from pathlib import Path

import ipywidgets
import matplotlib
import pytest
from matplotlib import pyplot

NOTEBOOKS = sorted((Path(__file__).parents[1] / "examples").glob("*.ipynb"))


def show(value):
    """Make what a notebook would show of a value."""
    for form in ("_repr_html_", "_repr_png_"):
        if hasattr(value, form) and getattr(value, form)():
            return
    repr(value)


def choices(widget):
    """Every value of a menu, or the two ends of a slider."""
    if not hasattr(widget, "options"):
        return [widget.min, widget.max]
    return list(widget.options.values() if isinstance(widget.options, dict) else widget.options)


def exercise(function, controls):
    panel = ipywidgets.interactive(function, {"manual": True}, **controls)
    widgets = {widget.description: widget for widget in panel.kwargs_widgets}
    start = {name: widget.value for name, widget in widgets.items()}
    show(function(**start))
    ranges = {name: choices(widget) for name, widget in widgets.items()}
    for step in range(max(map(len, ranges.values()))):
        function(**{name: values[min(step, len(values) - 1)] for name, values in ranges.items()})


def run(source, name, scope):
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)  # as IPython does
    cell = ast.parse(source)
    last = cell.body.pop() if isinstance(cell.body[-1], ast.Expr) else None
    exec(compile(cell, name, "exec"), scope)
    if last:
        show(eval(compile(ast.Expression(last.value), name, "eval"), scope))


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda notebook: notebook.stem)
def test_notebook(notebook, tmp_path, monkeypatch):
    exercised = []

    def interact(**controls):
        def decorate(function):
            exercise(function, controls)
            exercised.append(function)
            return function

        return decorate

    matplotlib.use("agg")
    monkeypatch.setattr(ipywidgets, "interact", interact)
    monkeypatch.setattr(pyplot, "show", lambda: pyplot.close("all"))
    monkeypatch.delenv("INDUCTA_DATA", raising=False)
    monkeypatch.chdir(tmp_path)
    cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
    scope = {"__name__": "__main__"}
    for number, cell in enumerate(cells):
        if cell["cell_type"] == "code":
            assert not cell["outputs"], "Clear the outputs before committing a notebook."
            run("".join(cell["source"]), f"<{notebook.name}, cell {number}>", scope)
    assert exercised
    assert not list(tmp_path.iterdir())
