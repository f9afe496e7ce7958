"""Charts, narrow enough for a phone or a paper's column: inline in a page, and as SVG and PDF files."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from markupsafe import Markup
from matplotlib import rc_context, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from feltbench.core.display.exhibits import Paths
from feltbench.core.text import printable
from feltbench.report.charts.axes import Interval, axis_range

# Files keep the light colours of base.css. In a page each gives way to its variable, and so follows light and dark.
_VARIABLES = {"#1c2420": "ink", "#5d6862": "muted", "#e3e0d6": "line", "#0072b2": "skill", "#c77c00": "luck"}
_INK, _MUTED, _LINE, SKILL, LUCK = _VARIABLES
_STYLE = {
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # Many journals refuse the default, Type 3.
    "text.parse_math": False,
    "font.size": 12,
    "text.color": _INK,
    "axes.labelcolor": _MUTED,
    "axes.edgecolor": _LINE,
    "axes.axisbelow": True,
    "grid.color": _LINE,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    **{f"{axis}tick.labelcolor": _MUTED for axis in "xy"},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
    **{f"{axis}tick.major.pad": 6 for axis in "xy"},
}
_WIDTH = 370
_POINTS_PER_INCH = 72
_TOP, _RIGHT, _BOTTOM = 8, 24, 44
_ROW = 38
_LETTER, _LABEL_HEIGHT = 6.4, 14
_LOG_FROM_RATIO = 30
_ROUND = (1, 2, 5, 10)
_TAG = re.compile(r"<[^>]+>")
_COLOUR = re.compile("|".join(_VARIABLES))
_UNWANTED = re.compile(r'(?<=<g) id="[^"]*"|font-family: [^;"]*;? ?')
_DRAWING = re.compile(r"<svg[^>]*>.*?</defs>(.*)</svg>", re.DOTALL)


@contextmanager
def _styled(label: str) -> Iterator[None]:
    """A user's own matplotlib settings have no effect."""
    settings: dict[Any, Any] = {name: value for name, value in dict.items(rcParamsDefault) if name != "backend"}
    settings |= {**_STYLE, "svg.hashsalt": printable(label)}
    with rc_context(settings), warnings.catch_warnings():
        # A browser draws the text in its own fonts. Only a PDF shows a box for a letter that matplotlib's lacks.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield


@contextmanager
def _axes(label: str, height: float, left: float) -> Iterator[Axes]:
    """Sizes are in points, which become CSS pixels."""
    with _styled(label):
        figure = Figure((_WIDTH / _POINTS_PER_INCH, height / _POINTS_PER_INCH), _POINTS_PER_INCH, frameon=False)
        box = (left / _WIDTH, _BOTTOM / height, 1 - (left + _RIGHT) / _WIDTH, 1 - (_TOP + _BOTTOM) / height)
        yield figure.add_axes(box, facecolor="none")


def _restyled(tag: re.Match[str]) -> str:
    return _COLOUR.sub(lambda colour: f"var(--{_VARIABLES[colour[0]]})", _UNWANTED.sub("", tag[0]))


class Chart:
    """`inline` goes into a page, and `svg` is a file of its own."""

    def __init__(self, axes: Axes, label: str) -> None:
        assert isinstance(axes.figure, Figure)
        self._figure, self._label, text = axes.figure, label, io.StringIO()
        canvas: Any = FigureCanvasSVG(self._figure)
        # Unlike `savefig`, this draws the figure only once.
        canvas.print_svg(text, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        drawing = _DRAWING.search(text.getvalue())
        assert drawing is not None
        self.svg = drawing[0]
        frame = Markup('<svg class="chart" role="img" aria-label="{}" viewBox="0 0 {} {:g}">{}</svg>')
        body = Markup(_TAG.sub(_restyled, drawing[1]))
        self.inline = frame.format(printable(label), _WIDTH, self._figure.bbox.height, body)

    def pdf(self) -> bytes:
        data = io.BytesIO()
        canvas: Any = FigureCanvasPdf(self._figure)
        with _styled(self._label):
            canvas.print_pdf(data, metadata={"Title": printable(self._label), "CreationDate": None})
        return data.getvalue()


def _short(name: str, most: int) -> str:
    """The middle goes, since models' names tend to share a start or an end."""
    name = printable(name)
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def _round_ticks() -> MaxNLocator:
    return MaxNLocator(5, steps=_ROUND, min_n_ticks=3)


def _ticks(pattern: str) -> FuncFormatter:
    """Round numbers need none of a score's decimal places."""
    if "%" in pattern:
        return FuncFormatter(lambda value, _: f"{round(value * 100, 8) + 0:g}%".replace("-", "−"))
    return FuncFormatter(lambda value, _: f"{round(value, 10) + 0:,.10f}".rstrip("0").rstrip(".").replace("-", "−"))


def _draw_intervals(
    axes: Axes, spots: Sequence[tuple[float, Interval]], limits: tuple[float, float], colour: str, upright: bool
) -> None:
    """Each at its place on the other axis. One that runs off the chart ends in an arrow; an unranked one is grey."""
    lines, arrows = (axes.vlines, "v^") if upright else (axes.hlines, "<>")

    def mark(points: Sequence[tuple[float, float]], marker: str, ink: str, size: float) -> None:
        if points:
            places, values = zip(*points, strict=True)
            x, y = (places, values) if upright else (values, places)
            axes.plot(x, y, marker, color=ink, markersize=size, clip_on=False)

    for ink, ranked in ((colour, True), (_MUTED, False)):
        if group := [(place, each) for place, each in spots if each.ranked == ranked]:
            cut = [each.within(limits) for _, each in group]
            ends = [each.low for each in cut], [each.high for each in cut]
            lines([place for place, _ in group], *ends, color=ink, linewidth=3, alpha=0.55, capstyle="round")
            mark([(at, each.value) for at, each in group if limits[0] <= each.value <= limits[1]], "o", ink, 8)
            mark([(at, limits[0]) for at, each in group if each.low < limits[0]], arrows[0], ink, 7)
            mark([(at, limits[1]) for at, each in group if each.high > limits[1]], arrows[1], ink, 7)


def interval_chart(
    intervals: Sequence[Interval], label: str, pattern: str, colour: str, limits: tuple[float, float]
) -> Chart:
    """A row for each player, with its name above so that a long one takes no width from the chart."""
    with _axes(label, _TOP + _BOTTOM + _ROW * len(intervals), left=_RIGHT) as axes:
        rows = range(len(intervals))
        axes.hlines(rows, *limits, color=_LINE, linewidth=1)
        _draw_intervals(axes, list(enumerate(intervals)), limits, colour, upright=False)
        for row, each in enumerate(intervals):
            axes.text(0, row - 0.22, _short(each.name, 48), transform=axes.get_yaxis_transform())
        axes.set(xlim=limits, ylim=(len(intervals) - 0.65, -0.65), yticks=[], xlabel=label)
        axes.xaxis.set(major_locator=_round_ticks(), major_formatter=_ticks(pattern))
        axes.tick_params(axis="x", length=4, pad=4, color=_LINE)
        return Chart(axes, f"Each player's {label}, with its 95% interval")


def _label_points(axes: Axes, points: Sequence[tuple[float, Interval]]) -> None:
    """Put each name beside its point, at the nearest height that is free. One with no free place goes unnamed."""
    spots = [axes.transData.transform((x, each.value)) for x, each in points]
    taken = [(x - 4, x + 4, y) for x, y in spots]
    for (at, each), (x, y) in zip(points, spots, strict=True):
        places = (
            (name, start, y + rise * _LABEL_HEIGHT)
            for name in (_short(each.name, 24), _short(each.name, 14))
            for rise in (0, 1, -1, 2, -2, 3, -3, 4, -4)
            for start in (x + 9, x - 9 - _LETTER * len(name))
        )
        for name, start, height in places:
            width = _LETTER * len(name)
            inside = axes.bbox.x0 <= start <= _WIDTH - width and axes.bbox.y0 + 6 <= height <= axes.bbox.y1
            if inside and all(start > b or start + width < a or abs(height - c) >= 13 for a, b, c in taken):
                taken.append((start, start + width, height))
                side = 1 if start > x else -1
                leader = {"arrowstyle": "-", "color": _MUTED, "linewidth": 0.5, "relpos": (int(side < 0), 0.5)}
                axes.annotate(
                    name,
                    (at, each.value),
                    (9 * side, height - y),
                    textcoords="offset points",
                    ha="left" if side > 0 else "right",
                    va="center",
                    size=11,
                    arrowprops=None if height == y else leader,
                )
                break


def trade_off_chart(points: Sequence[tuple[float, Interval]], x_label: str, y_label: str, pattern: str) -> Chart:
    """Scores, with their intervals, against what each took."""
    label = f"{y_label} against {x_label}"
    xs, limits = [x for x, _ in points], axis_range([each for _, each in points])
    with _axes(label, 300, left=66) as axes:
        _draw_intervals(axes, points, limits, SKILL, upright=True)
        if min(xs) > 0 and max(xs) / min(xs) > _LOG_FROM_RATIO:
            axes.set(xscale="log", xlim=(min(xs) / 2, max(xs) * 2), xlabel=f"{x_label}, log scale")
            axes.xaxis.set(major_locator=LogLocator(numticks=5), minor_locator=NullLocator())
        else:
            axes.set(xlim=(0, max(xs) * 1.15 or 1), xlabel=x_label)
            axes.xaxis.set_major_locator(_round_ticks())
        axes.xaxis.set_major_formatter(_ticks(""))
        axes.set(ylim=limits, ylabel=y_label)
        axes.yaxis.set(major_locator=_round_ticks(), major_formatter=_ticks(pattern))
        axes.grid()
        _label_points(axes, [(x, each.within(limits)) for x, each in points])
        return Chart(axes, label)


def paths_chart(paths: Paths, limits: tuple[float, float], steps: int) -> Chart:
    """`limits` and `steps` are the same for all of a board's players, so that their charts can be compared."""
    with _axes(paths.title, 250, left=66) as axes:
        lines = [list(enumerate(line)) for line in paths.lines if line]
        faint = min(0.8, max(0.2, 2.5 / max(1, len(lines)) ** 0.5))
        axes.add_collection(LineCollection(lines, colors=SKILL, linewidths=1.2, alpha=faint))
        axes.set(xlim=(0, max(1, steps)), ylim=limits, xlabel=paths.x_label, ylabel=paths.y_label)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=_ROUND, integer=True))
        axes.yaxis.set(major_locator=_round_ticks(), major_formatter=_ticks(""))
        axes.grid(axis="y")
        return Chart(axes, f"{paths.title}: {paths.y_label} by {paths.x_label}, one line for each match")
