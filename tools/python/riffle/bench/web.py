"""The workload `httpd`: busybox's server in the guest, and a client here that checks every byte."""

import random
from functools import cache
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from riffle.bench.model import SERVED_PORT, Workload
from riffle.errors import RiffleError
from riffle.guest.network import HOST_ADDRESS

# A page, an image and a download: each one's size, and how often a run asks for it.
REQUESTS = {4 << 10: 60, 64 << 10: 15, 1 << 20: 2}
DOWNLOAD_BYTES = 8 << 20
PATIENCE_SECONDS = 120


def _contents(size: int) -> bytes:
    return random.Random(size).randbytes(size)


def _site(scratch: Path) -> Path:
    folder = scratch / "site"
    folder.mkdir()
    for size in REQUESTS:
        (folder / str(size)).write_bytes(_contents(size))
    return folder


def _get(port: int, path: str) -> bytes:
    connection = HTTPConnection(HOST_ADDRESS, port, timeout=PATIENCE_SECONDS)
    try:
        connection.request("GET", path)
        response = connection.getresponse()
        if response.status != HTTPStatus.OK:
            raise RiffleError(f"httpd answered {path} with status {response.status}")
        return response.read()
    except (HTTPException, OSError) as error:
        raise RiffleError(f"httpd did not serve {path}: {error!r}") from None
    finally:
        connection.close()


def _browse(port: int) -> bytes:
    for size, count in REQUESTS.items():
        expected = _contents(size)
        if any(_get(port, f"/{size}") != expected for _ in range(count)):
            raise RiffleError(f"httpd served the wrong bytes for /{size}")
    return b""


@cache
def _large_contents() -> bytes:
    return _contents(DOWNLOAD_BYTES)


def _large_site(scratch: Path) -> Path:
    folder = scratch / "large"
    folder.mkdir()
    (folder / "file").write_bytes(_large_contents())
    return folder


def _download(port: int) -> bytes:
    if _get(port, "/file") != _large_contents():
        raise RiffleError("httpd served the wrong bytes for /file")
    return b""


DOWNLOAD = Workload(f"httpd -p {SERVED_PORT} -h large", (_large_site,), client=_download)
WORKLOAD = Workload(f"httpd -p {SERVED_PORT} -h site", (_site,), client=_browse)
