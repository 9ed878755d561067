"""`riffle attest` as a user runs it, and its cryptography against known answers."""

import json
import socket
import subprocess

import pytest

from harness.guest import MODEL, TIMEOUT_SECONDS
from harness.processes import RIFFLE
from riffle.attest import keys, references, sodium
from riffle.paths import BUILD

PROGRAM = BUILD / "programs" / "paths"


@pytest.fixture
def closed_port():
    """It is ours, and nothing listens on it."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def test_ed25519_gives_the_first_known_answer_of_rfc_8032():
    seed = bytes.fromhex("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60")
    public = bytes.fromhex("d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a")
    signature = bytes.fromhex(
        "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155"
        "5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b"
    )
    assert sodium.public_key(seed) == public
    assert sodium.is_signed(public, b"", signature)
    assert not sodium.is_signed(public, b"\0", signature)


def test_chacha20_gives_libsodiums_first_known_answer():
    answers = (BUILD / "third-party/cryptography/sodium/chacha20.exp").read_text()
    assert answers.startswith(f"[{sodium.chacha20(bytes(32), bytes(160)).hex()}]")


def test_keygen_makes_independent_keys_and_overwrites_none(riffle, tmp_path):
    assert riffle("attest", "keygen", "key").status == 0
    whole, public = (json.loads((tmp_path / name).read_text()) for name in ("key", "key.pub"))
    assert (tmp_path / "key").stat().st_mode & 0o077 == 0
    assert len({whole["memory"], whole["path_secret"], whole["path_public"]}) == 3
    assert public == {name: whole[name] for name in ("format", "version", "path_public")}
    assert riffle("attest", "keygen", "key").status == 2
    assert json.loads((tmp_path / "key").read_text()) == whole


def test_a_verifiers_key_holds_neither_of_the_devices_secrets(riffle, tmp_path):
    keys.generate(tmp_path / "key")
    assert riffle("attest", "authorize", "key", "verifier").status == 0
    whole, verifier = keys.KeyFile(tmp_path / "key"), keys.KeyFile(tmp_path / "verifier")
    assert (verifier.run, verifier.path_public) == (whole.run, whole.path_public)
    assert verifier.path.stat().st_mode & 0o077 == 0
    for secret in (whole.memory, whole.path_secret):
        assert secret.hex() not in verifier.path.read_text()
    assert riffle("attest", "authorize", "key", "verifier").status == 2
    assert "only for paths" in riffle("run", "--attest-key", "verifier").errors


def test_a_device_answers_on_its_port(riffle, tmp_path):
    riffle("attest", "keygen", "key")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--machine", MODEL, "--attest-key", "key", "--forward", f"{port}:7001"]
    command = [RIFFLE, "run", *options, "--timeout", str(TIMEOUT_SECONDS), "--exec", "echo; cat"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as device:
        device.stdout.readline()
        result = riffle("attest", "memory", "rm", "--connect", f"127.0.0.1:{port}", "--key", "key")
    assert (result.status, device.returncode) == (0, 0), result
    assert result.output.startswith("rm is genuine")


def test_without_a_key_nothing_listens_and_there_is_no_engine(guest):
    assert "attest-relay" not in guest.check("ps")
    assert "no path engine" in guest.run("attest-offer /bin/sh").errors


@pytest.mark.parametrize(
    ("words", "status", "named"),
    [
        ("memory vfs", 3, "refused"),
        ("memory nosuch", 2, "nosuch"),
        ("memory vfs --lock tight", 2, "tight"),
        ("memory vfs --connect nowhere", 2, "nowhere"),
        ("memory vfs --key key.pub", 2, "public half"),
        ("memory vfs --key future", 2, "version 2"),
        ("memory vfs --key input", 2, "not a riffle attestation key"),
        ("memory vfs --key cut", 2, "cut:2: not a riffle attestation key"),
        ("memory vfs --hold 30", 2, "--hold has no effect"),
        ("memory vfs --on-write restart", 2, "--on-write has no effect"),
        ("memory 7 --program PROGRAM --builds input", 2, "--builds has no effect"),
        ("path verify PROGRAM --reference later", 2, "version 2, and this riffle reads version 1"),
        ("memory 7", 2, "--program"),
        ("memory 7 --program input", 2, "not a program"),
        ("memory 7 --expect input --at 0x123", 2, "0x123"),
        ("path record PROGRAM --reference new --region region", 3, "refused"),
        ("path record PROGRAM --reference new --region nosuch", 2, "nosuch"),
        ("path record PROGRAM --reference new --region main --input PROGRAM", 2, "4096 bytes"),
        ("path record PROGRAM --reference key --region main", 2, "not a riffle path reference"),
        ("path verify PROGRAM --reference new", 2, "new"),
    ],
)
def test_a_failure_is_one_line(riffle, tmp_path, closed_port, words, status, named):
    keys.generate(tmp_path / "key")
    (tmp_path / "input").write_text("5\n")
    (tmp_path / "future").write_text((tmp_path / "key").read_text().replace(": 1,", ": 2,"))
    (tmp_path / "cut").write_text('{\n"format": ')
    (tmp_path / "later").write_text(json.dumps({"format": references.FORMAT, "version": 2}))
    words = [PROGRAM if word == "PROGRAM" else word for word in words.split()]
    device = ["--connect", f"127.0.0.1:{closed_port}", "--key", "key"]
    result = riffle("attest", *words[:2], *device, *words[2:])
    assert (result.status, result.output) == (status, ""), result
    assert named in result.errors
    assert len(result.errors.splitlines()) == 1
