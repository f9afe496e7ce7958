"""This module draws charts that fit a phone or a paper's column, for a page and as SVG and PDF files."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from markupsafe import Markup
from matplotlib import rc_context, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import IdentityTransform

from feltbench.core.display.exhibits import Paths
from feltbench.core.text import printable
from feltbench.report.charts import labels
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
_NAME_REACH, _NUMBER_REACH = 2, 12
"""A label may lie this many lines from its point."""
_KEY_INDENT, _KEY_LETTERS = 28, 52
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
    """`inline` goes into a page, with any `note` under it, and `svg` is a file of its own."""

    note = ""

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
    """Cut the middle out of a long name, since the start and the end tell models apart."""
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
    """Draw each interval at its place. One that runs off the chart ends in an arrow, and an unranked one is grey."""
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
    """Draw a row for each player, with its name above so that a long one takes no width from the chart."""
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


def _write_label(axes: Axes, text: str, point: tuple[float, float], box: labels.Box) -> None:
    """A label that could not stay right beside its point is joined to it by a thin line."""
    (x, y), height = point, (box.bottom + box.top) / 2
    edge, side = (box.left, "left") if box.left > x else (box.right, "right")
    axes.text(edge, height, text, ha=side, va="center", size=labels.SIZE, transform=IdentityTransform())
    if math.dist(point, (edge, height)) > labels.LINE_HEIGHT:
        leader = Line2D([x, edge], [y, height], color=_MUTED, linewidth=0.5, transform=IdentityTransform(), zorder=1)
        axes.add_artist(leader).set_clip_on(False)


def _label_points(axes: Axes, names: Mapping[int, str], spots: Sequence[tuple[float, float]]) -> None:
    """Write each name beside its point. If one does not fit, number the points and list every name under the chart."""

    def placed(texts: Sequence[str], reach: int) -> tuple[list[tuple[float, float]], list[labels.Box | None]]:
        points = [(x, y) for x, y in axes.transData.transform(spots)]
        room = labels.Box(axes.bbox.x0, axes.bbox.y0, _WIDTH, axes.bbox.y1 + _TOP)
        return points, labels.place(texts, points, room, reach)

    texts = list(names.values())
    points, boxes = placed(texts, _NAME_REACH)
    if None in boxes:
        _add_key(axes, names)
        texts = list(map(str, names))
        points, boxes = placed(texts, _NUMBER_REACH)
    for text, point, box in zip(texts, points, boxes, strict=True):
        if box:
            _write_label(axes, text, point, box)


def _add_key(axes: Axes, names: Mapping[int, str]) -> None:
    """Make the figure taller, and fill the new room with the numbered names."""
    figure, box = axes.figure, axes.bbox.frozen()
    assert isinstance(figure, Figure)
    columns = 2 if max(map(labels.width_of, names.values())) < _WIDTH / 2 - _KEY_INDENT else 1
    entries = [(number, textwrap.wrap(name, _KEY_LETTERS) or [""]) for number, name in names.items()]
    rows = math.ceil(sum(len(lines) for _, lines in entries) / columns)
    extra = (rows + 0.5) * labels.LINE_HEIGHT
    height = figure.bbox.height + extra
    figure.set_figheight(height / _POINTS_PER_INCH)
    axes.set_position((box.x0 / _WIDTH, (box.y0 + extra) / height, box.width / _WIDTH, box.height / height))
    lines = [(f"{number}" * (not at), line) for number, wrapped in entries for at, line in enumerate(wrapped)]
    for place, (number, line) in enumerate(lines):
        x, y = _KEY_INDENT + place // rows * _WIDTH / 2, (rows - place % rows - 0.6) * labels.LINE_HEIGHT
        figure.text(x - 6, y, number, ha="right", color=_MUTED, size=labels.SIZE, transform=IdentityTransform())
        figure.text(x, y, line, size=labels.SIZE, transform=IdentityTransform())


def trade_off_chart(
    points: Mapping[int, tuple[float, Interval]],
    x_label: str,
    y_label: str,
    pattern: str,
    families: Iterable[Sequence[int]] = (),
) -> Chart:
    """Draw scores, with their intervals, against what each took. A line joins the points with each family's numbers."""
    label = f"{y_label} against {x_label}"
    xs, limits = [x for x, _ in points.values()], axis_range([each for _, each in points.values()])
    spots = {number: (x, each.within(limits).value) for number, (x, each) in points.items()}
    with _axes(label, 300, left=66) as axes:
        for family in families:
            axes.plot(*zip(*sorted(spots[number] for number in family), strict=True), color=LUCK, linewidth=1.5)
        _draw_intervals(axes, list(points.values()), limits, SKILL, upright=True)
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
        _label_points(axes, {number: printable(each.name) for number, (_, each) in points.items()}, [*spots.values()])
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
