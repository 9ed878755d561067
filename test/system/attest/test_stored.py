"""Keys and references of each released version still open. Add files to stored/, but edit none."""

import json
from pathlib import Path
from types import SimpleNamespace

from riffle.attest import sodium
from riffle.attest.keys import KeyFile
from riffle.attest.references import References

STORED = Path(__file__).parent / "stored"


def test_a_key_of_version_1_opens():
    key = KeyFile(STORED / "1.key")
    assert key.memory + key.path_secret == bytes(range(64))
    assert sodium.public_key(key.path_secret) == KeyFile(STORED / "1.key.pub").path_public


def test_a_verifiers_key_of_version_1_opens():
    verifier, device = KeyFile(STORED / "1.verifier"), KeyFile(STORED / "1.key")
    assert (verifier.run, verifier.path_public) == (device.run, device.path_public)


def test_a_reference_of_version_1_opens_whole(tmp_path):
    """It is of the pump, given 5 and 50 units."""
    stored = json.loads((STORED / "1.reference").read_text())
    pump = SimpleNamespace(sha256=stored["program_sha256"])
    references = References.read(STORED / "1.reference", pump)
    assert (references.region.function, references.region.library) == ("dose", ("printf",))
    [run] = references.for_input(b"5\n")
    assert (run.segments[0].instructions, run.segments[1].times) == (29, 30)
    references.write(tmp_path / "again")
    assert json.loads((tmp_path / "again").read_text()) == stored
