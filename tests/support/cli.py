"""Run the command line, in this process or in a new one."""

import io
import json
import signal
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

from feltbench import cli

COMMAND = [sys.executable, "-m", "feltbench"]


class Ended(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def feltbench(*arguments, typed="", entry=cli.main):
    out, err = io.StringIO(), io.StringIO()
    with (
        patch.multiple(sys, argv=["feltbench", *map(str, arguments)], stdin=io.StringIO(typed)),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            entry()
        except SystemExit as ending:
            return Ended(ending.code or 0, out.getvalue(), err.getvalue())


def hear_ctrl_c():
    """A shell's background job ignores it, and so would its children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes, **options)
