"""Charts, and the ranges of their axes."""

import re
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from feltbench.report.charts import drawing as charts
from feltbench.report.charts.axes import Interval, axis_range
from tests.support.pages import Page


def test_a_long_name_in_the_middle_of_a_chart_is_shortened_and_not_dropped():
    points = [(x, Interval(name, 0, -1, 1)) for x, name in ((6, "a-very-long-model-name-70b"), (10, "b"))]
    assert "a-very-…me-70b" in charts.trade_off_chart(points, "cost", "score", "{:.1f}").inline


def test_a_chart_takes_names_as_text_and_colours_from_the_page():
    names = ["$\\frac{$", "<b>&amp;", "#000001", "模型", "a\u202eb"]
    points = [(10.0**at, Interval(name, at, at - 1, at + 1)) for at, name in enumerate(names)]
    chart = charts.trade_off_chart(points, "cost", "score", "{:.1f}").inline
    page = Page(str(chart))
    assert all(name in page.text for name in [*names[:-1], "a\\u202eb"])
    assert not page.tags & {"b", "style", "image"}
    assert "var(--skill)" in chart
    assert not re.search(r"(fill|stroke): #", chart)


def test_a_chart_stands_alone_as_a_file():
    intervals = [Interval("<a> & 模型", 1, 0, 2), Interval("b", 3, 2, 4)]
    chart = charts.interval_chart(intervals, "skill", "{:.1f}", charts.SKILL, axis_range(intervals))
    assert "<a> & 模型" in "".join(ElementTree.fromstring(chart.svg).itertext())
    assert "var(" not in chart.svg
    pdf = chart.pdf()
    assert pdf.startswith(b"%PDF-")
    assert b"/Type3" not in pdf


def test_one_huge_interval_leaves_the_others_their_width():
    usual = [Interval("a", 10, 8, 12), Interval("b", 20, 17, 23)]
    for huge in (Interval("wide", 15, -5000, 5000), Interval("wild", -3000, -9000, 9000, ranked=False)):
        for others in (usual, usual[:1]):
            low, high = axis_range([*others, huge])
            assert all((each.high - each.low) / (high - low) > 0.1 for each in others)


@given(st.lists(st.tuples(st.integers(-999, 999), st.integers(0, 999), st.booleans()), min_size=1, max_size=8))
def test_an_axis_holds_every_ranked_score(players):
    intervals = [Interval("", value, value - half, value + half, ranked) for value, half, ranked in players]
    low, high = axis_range(intervals)
    assert low < high
    assert all(low < each.value < high for each in intervals if each.ranked)
