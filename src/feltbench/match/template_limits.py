"""Jinja's sandbox keeps a template from Python's internals. This module limits its time and memory too."""

import inspect
import re
import time
from collections.abc import Callable, Iterable, Mapping, MappingView
from contextvars import ContextVar
from functools import wraps
from typing import Any

from jinja2 import StrictUndefined, Template, nodes, pass_context
from jinja2.environment import TemplateModule
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer

MOST_SECONDS = 1.0
MOST_CHARS = 500_000

_MOST_PRODUCT = 200 * MOST_CHARS
_MOST_BITS = 1024
_CHARS_PER_ITEM = 4
_deadline: ContextVar[float] = ContextVar("deadline")
_written: ContextVar[int] = ContextVar("written")


def _refuse_if(is_too_large: bool) -> None:
    if is_too_large:
        raise SecurityError(f"it makes a value that is too large (the limit is {MOST_CHARS:,} characters)")


def _size(value: Any) -> int:
    """Return about how long a value is as text. Counting stops at the limit, since lists can share their parts."""
    size, waiting = 0, [value]
    while waiting:
        item = waiting.pop()
        size += len(item) if isinstance(item, str | bytes | range) else _CHARS_PER_ITEM
        _refuse_if(size + len(waiting) > MOST_CHARS or (isinstance(item, int) and item.bit_length() > _MOST_BITS))
        if isinstance(item, Namespace):
            waiting.append(item._Namespace__attrs)
        elif isinstance(item, list | tuple | Mapping | MappingView):
            waiting += item.items() if isinstance(item, Mapping) else item  # type: ignore[arg-type]
    return size


def _checked(value: Any) -> Any:
    if time.thread_time() > _deadline.get():
        raise SecurityError(f"it runs for over {MOST_SECONDS:g} s")
    _size(value)
    return value


def _check_growth(name: str, subject: Any, arguments: Iterable[Any]) -> None:
    """Refuse an operation before it runs if its result could be huge, as a width, a count or a replacement makes it."""
    factors = [abs(each) if isinstance(each, int) else _size(each) for each in arguments]
    if name in ("%", "format", "format_map") and isinstance(subject, str):
        factors.append(sum(int(width[:9]) for width in re.findall(r"[%:][^\s\d]{0,4}0*(\d+)", subject)))
        factors += [int(width[:9]) for width in re.findall(r"\.0*(\d+)", subject)]
    largest = max(factors, default=0)
    _refuse_if(largest > 20 * MOST_CHARS or largest * _size(subject) > _MOST_PRODUCT)


def _listed(items: Iterable[Any]) -> list[Any]:
    """Run a lazy filter to its end, so that the next one knows how much it is given."""
    listed, size = [], 0
    for item in items:
        size += _CHARS_PER_ITEM + _size(item)
        _refuse_if(size > MOST_CHARS)
        listed.append(item)
    return listed


def _limited(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    # Jinja gives some filters its own context first.
    skipped = int(hasattr(function, "jinja_pass_arg"))

    @wraps(function)
    def limited(*arguments: Any, **named: Any) -> Any:
        subject, *others = arguments[skipped:]
        _check_growth(name, subject, [*others, *named.values()])
        result = function(*arguments, **named)
        return _checked(_listed(result) if inspect.isgenerator(result) else result)

    return limited


@pass_context
def _built(_: Context, value: Any) -> Any:
    return _checked(value)


@pass_context
def _output(_: Context, value: Any) -> Any:
    _written.set(_written.get() + _size(_checked(value)))
    _refuse_if(_written.get() > MOST_CHARS)
    return value


def _through(name: str, node: nodes.Node) -> nodes.Expr:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


class _Metering(NodeTransformer):
    """This adds a check to each turn of a loop, each piece of output, and each value that is put together."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        node = super().generic_visit(node, *args, **kwargs)
        if isinstance(node, nodes.For):
            node.test = _through("_built", node.test or nodes.Const(True, lineno=node.lineno))
        elif isinstance(node, nodes.Assign):
            node.node = _through("_built", node.node)
        elif isinstance(node, nodes.Output):
            node.nodes = [_through("_output", piece) for piece in node.nodes]
        elif isinstance(node, nodes.Concat):
            return _through("join", nodes.List(node.nodes, lineno=node.lineno))
        elif isinstance(node, nodes.List | nodes.Dict | nodes.Tuple) and getattr(node, "ctx", "load") == "load":
            return _through("_built", node)
        return node


class LimitedJinja(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "*", "**", "%"})

    def __init__(self) -> None:
        # The optimizer would work out constant expressions while compiling, where nothing limits it.
        super().__init__(undefined=StrictUndefined, optimized=False)
        self.filters = {name: _limited(name, function) for name, function in self.filters.items()}
        self.filters |= {"_built": _built, "_output": _output}
        del self.globals["lipsum"]

    def limited_template(self, tree: nodes.Template) -> Template:
        """Compile a parsed template for `fill`."""
        return self.from_string(_Metering().visit(tree).set_environment(self))

    def call(self, context: Context, function: Any, /, *arguments: Any, **named: Any) -> Any:
        method = inspect.unwrap(function) if inspect.isfunction(function) else function
        if inspect.isbuiltin(method):
            given = [value for key, value in named.items() if key not in ("_loop_vars", "_block_vars")]
            _check_growth(method.__name__, method.__self__, [*arguments, *given])
        return _checked(super().call(context, function, *arguments, **named))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**":
            _refuse_if(abs(right) > _MOST_BITS)
        elif operator != "+" and not (isinstance(left, int | float) and isinstance(right, int | float)):
            subject, other = (right, left) if isinstance(left, int) else (left, right)
            _check_growth(operator, subject, other if isinstance(other, tuple) else [other])
        return _checked(super().call_binop(context, operator, left, right))


def fill(template: Template, values: Mapping[str, Any]) -> TemplateModule:
    """Run a template that `LimitedJinja` compiled. One that passes a limit raises `SecurityError`."""
    _deadline.set(time.thread_time() + MOST_SECONDS)
    _written.set(0)
    return template.make_module(dict(values))
