"""A mistake gets one line, which names it."""

import hashlib

import pytest

from riffle import host
from riffle.building import sources
from riffle.errors import RiffleError


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("", "COMMAND"),
        ("rnu", "rnu"),
        ("run --exce true", "--exce"),
        ("run --exec", "--exec"),
        ("run --memory lots", "lots"),
        ("run --memory 1M", "1M"),
        ("run --timeout 0", "--timeout"),
        ("run --timeout nan", "nan"),
        ("run --machine vax", "vax"),
        ("run --put absent:/root", "absent"),
        ("run --put nocolon", "nocolon"),
        ("run --get /root:", "/root:"),
        ("run --log absent/log", "absent/log"),
        ("run --disk absent", "absent"),
        ("run --disk text", "text"),
        ("run --qmp text", "text"),
        ("run --boot inspect", "inspect"),
        ("run --boot inpsect=on --exec true", "inpsect"),
        ("run --boot heap=big --exec true", "heap"),
        ("build --seed -1", "--seed"),
        ("build --asr maybe", "maybe"),
        ("build --without everything", "everything"),
        ("build --pass-plugin absent.so", "absent.so"),
        ("disk text", "text"),
        ("disk new --size 1K", "1K"),
        ("test no-such-test", "no-such-test"),
        ("bench no-such-benchmark", "no-such-benchmark"),
    ],
)
def test_bad_argument(riffle, tmp_path, arguments, named):
    (tmp_path / "text").write_text("precious")
    result = riffle(*arguments.split())
    assert (result.status, result.output) == (2, "")
    [line] = result.errors.splitlines()
    assert named in line
    assert (tmp_path / "text").read_text() == "precious"


@pytest.mark.parametrize("command", ["run", "build", "test", "bench", "disk", "lint", "cc"])
def test_help(riffle, command):
    result = riffle(command, "--help")
    assert result.status == 0
    assert f"riffle {command}" in result.output


def test_missing_tool_names_its_package():
    with pytest.raises(RiffleError, match=r"^absent-tool is missing: .*install.* its-package`$"):
        host.find_tool("absent-tool", "its-package")


def test_only_missing_packages_would_be_installed():
    assert host.missing_packages(["dpkg", "riffle-absent"]) == ["riffle-absent"]


def test_source_with_the_wrong_hash_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "SOURCES", tmp_path)
    tarball = tmp_path / "port.tar.gz"
    tarball.write_bytes(b"genuine")
    source = sources.Source("port", tarball.name, hashlib.sha256(b"genuine").hexdigest())
    assert sources.fetch(source) == tarball
    tarball.write_bytes(b"altered")
    with pytest.raises(RiffleError, match=f"^{tarball} has SHA-256 .* not the pinned .*delete it"):
        sources.fetch(source)
