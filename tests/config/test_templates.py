"""A template can do what a prompt needs, and can neither run nor grow without end."""

import pytest
from jinja2 import Environment

from feltbench import load_game
from feltbench.config import prompting
from feltbench.match import template_limits
from feltbench.match.templates import BrokenTemplate, fill_template

VALUES = {
    **dict.fromkeys(("rules", "reply_format", "formats", "game"), "Play well."),
    "position": "You hold 10 and 6.\nThe dealer shows a 9.",
    "valid_actions": "Valid actions: hit, stand",
    "observation": {"hand": ["10", "6"], "balance": 1500, "shoe": {"A": 4, "2": 3}},
}
DOUBLING = "{%% set n = namespace(a='ab') %%}{%% for _ in range(60) %%}{%% set n.a = %s %%}{%% endfor %%}{{ n.a }}"


def request(text):
    return fill_template(text + "\n{{ valid_actions }}", "", VALUES)[1]


@pytest.mark.parametrize(
    "text",
    [
        "{{ position | upper | indent(2) }} {{ '-' * 40 }} {{ 2 ** 3 + 7 % 4 }} {{ missing | default('x') ~ 1 }}",
        "{{ position | replace('dealer', 'house') }} {{ position.splitlines() | map('trim') | join(' / ') }}",
        "{% for card, n in observation.shoe | dictsort if n > 3 %}{{ loop.index }}. {{ card }}{% else %}-{% endfor %}",
        "{{ '{:,}'.format(observation.balance) }} {{ '%5.1f%%' % 2.25 }} {{ observation | tojson }} {{ (1, [2]) }}",
        "{% macro box(x) %}[{{ x }}{{ caller() }}]{% endmacro %}{% call box(observation.hand | first) %}!{% endcall %}",
        "{% set a, b = observation.hand %}{% set c %}{{ a }}+{{ b }}{% endset %}"
        "{% filter upper %}{{ c }}x{% endfilter %}",
    ],
)
def test_the_limits_change_nothing_in_an_ordinary_template(text):
    assert request(text) == Environment().from_string(text + "\n{{ valid_actions }}").render(VALUES).strip()


@pytest.mark.parametrize(
    "text",
    [
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{% for a in range(99999) %}{% for b in range(99999) if false %}{% endfor %}{% endfor %}",
        "{% macro f(n) %}{% if n %}{{ f(n - 1) }}{{ f(n - 1) }}{% endif %}{% endmacro %}{{ f(60) }}",
        "{% for a in range(99999) %}{{ position }}{% endfor %}",
        "{{ 9 ** (9 ** 9) }}",
        "{{ 'x' * 10 ** 11 }}",
        "{{ 10 ** 11 * [1] }}",
        "{{ 'x' | center(10 ** 11) }}",
        "{{ 'x'.ljust(10 ** 11) }}",
        "{{ '%099999999999d' % 1 }}",
        "{{ '{:>{}}'.format(1, 10 ** 11) }}",
        "{{ ('x' * 400000).replace('x', 'y' * 400000) }}",
        "{{ range(20000) | map('string') | join('x' * 400000) }}",
        "{{ [1] | slice(10 ** 7) | list }}",
        *(DOUBLING % step for step in ("n.a ~ n.a", "n.a + n.a", "[n.a, n.a]", "namespace(a=n.a, b=n.a)")),
        "{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}",
    ],
    ids=lambda text: text[-60:],
)
def test_a_template_that_loops_or_grows_is_stopped(text, monkeypatch):
    monkeypatch.setattr(template_limits, "MOST_SECONDS", 0.05)
    with pytest.raises(BrokenTemplate, match=r"too large|runs for over|too deeply"):
        request(text + "{{ position }}")


def test_a_template_that_is_slow_at_every_position_is_refused(monkeypatch):
    monkeypatch.setattr(prompting, "_MOST_SECONDS_TRYING", 0.05)
    game, text = load_game("roulette"), "{% for a in range(3000) %}{% endfor %}{{ position }}\n{{ valid_actions }}"
    with pytest.raises(BrokenTemplate, match="too slow"):
        prompting._try_template(game, list(prompting._positions(game)), {"template": text})
