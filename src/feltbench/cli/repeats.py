"""A flag that takes one value is refused when it is given twice, where the parser would keep only the last."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand, TyperOption

from feltbench.core.errors import InputError


class StrictCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = Counter(self.make_parser(ctx).parse_args(args=list(args))[2])
        for flag, times in given.items():
            if not isinstance(flag, TyperOption) or times == 1 or flag.multiple:
                continue
            if not flag.is_flag or flag.secondary_opts:
                names = " or ".join([flag.opts[0], *flag.secondary_opts])
                raise InputError(f"{names} was given {times} times, but it takes one value. Give it once.")
        return super().parse_args(ctx, args)
