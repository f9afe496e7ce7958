"""Copied in as `sitecustomize`: it refuses, and notes, any address but loopback."""

import sys
from pathlib import Path


def _check(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in (None, "127.0.0.1", b"127.0.0.1", "::1", "localhost", b"localhost"):
        Path(__file__).with_name("reached-for").write_text(str(host))
        raise OSError(f"{host} is not loopback")


sys.addaudithook(_check)
