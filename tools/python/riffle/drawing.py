"""What every plot shares: a figure of matplotlib's, and its SVG."""

import io
from typing import Any

from riffle.libraries import library

# Text stays text, and the same plot gives the same bytes.
SVG_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "riffle"}


def new_figure(width_inches: float, height_inches: float) -> Any:
    # A `$` in a name must not start a formula.
    library("matplotlib").rcParams.update({**SVG_SETTINGS, "text.parse_math": False})
    size = (width_inches, height_inches)
    return library("matplotlib.figure").Figure(figsize=size, layout="constrained")


def svg_of(figure: Any) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata={"Creator": None, "Date": None})
    return text.getvalue()
