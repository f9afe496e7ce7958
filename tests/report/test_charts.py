"""Charts, and the ranges of their axes."""

import re
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feltbench.report.charts import drawing as charts
from feltbench.report.charts import labels
from feltbench.report.charts.axes import Interval, axis_range
from tests.support.pages import Page


def texts_of(chart):
    return [each.text for each in ElementTree.fromstring(chart.svg).findall(".//{*}text")]


@pytest.mark.parametrize("players", [2, 12, 40])
@pytest.mark.parametrize("spread", [0, 1])
def test_a_cost_chart_keeps_every_name_whole(players, spread):
    names = [f"provider:a-long-model-name-{at}-70b-instruct" for at in range(players)]
    points = {at: (5 + spread * at, Interval(name, spread * at % 7, -9, 9)) for at, name in enumerate(names, 1)}
    texts = texts_of(charts.trade_off_chart(points, "cost", "score", "{:.1f}"))
    assert set(names) <= set(texts)
    if players > 2:
        assert all(texts.count(str(number)) >= 2 for number in range(1, players + 1))


@given(st.lists(st.tuples(st.integers(0, 300), st.integers(0, 250)), min_size=1, max_size=20))
@settings(max_examples=15, deadline=None)
def test_labels_stay_on_the_chart_and_off_each_other(points):
    room = labels.Box(0, 0, 300, 250)
    boxes = labels.place(["40"] * len(points), points, room, reach=12)
    assert all(room.holds(box) for box in boxes)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_a_chart_takes_names_as_text_and_colours_from_the_page():
    names = ["$\\frac{$", "<b>&amp;", "#000001", "模型", "a\u202eb"]
    points = {at: (10.0**at, Interval(name, at, at - 1, at + 1)) for at, name in enumerate(names)}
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
