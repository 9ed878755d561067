"""A device's two independent keys, and the files that hold them.

FILE has both. FILE.pub has only the public half of the path key. A verifier of paths also needs the
run key, which lets it start offered programs and forge nothing. That is derived from the memory
key, and `authorize` writes it to a file with the public half.
"""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

from riffle.attest import sodium
from riffle.errors import UsageError

FORMAT = "riffle attestation key"
VERSION = 1
KEY_BYTES = 32
RUN_KEY_PURPOSE = b"runs"


def read_versioned(path: Path, form: str, version: int) -> dict[str, object]:
    """Read a JSON file of ours, which says what it is."""
    try:
        fields = json.loads(path.read_bytes())
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}:{error.lineno}: not a {form}: {error.msg}") from None
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or fields.get("format") != form:
        raise UsageError(f"{path}: not a {form}")
    if fields.get("version") != version:
        found = f"version {json.dumps(fields['version'])}" if "version" in fields else "no version"
        raise UsageError(f"{path}: its format has {found}, and this riffle reads version {version}")
    return fields


@dataclass(frozen=True)
class KeyFile:
    path: Path

    def _has(self, name: str) -> bool:
        return read_versioned(self.path, FORMAT, VERSION).get(name) is not None

    def _key(self, name: str) -> bytes:
        text = read_versioned(self.path, FORMAT, VERSION).get(name)
        if text is None and name != "path_public":
            if self._has("run"):
                raise UsageError(f"{self.path}: this key is only for paths; give the device's own")
            raise UsageError(f"{self.path}: this is a public half; give the file without .pub")
        try:
            key = bytes.fromhex(str(text))
        except ValueError:
            key = b""
        if len(key) != KEY_BYTES:
            raise UsageError(f"{self.path}: its {name} is damaged")
        return key

    @property
    def memory(self) -> bytes:
        return self._key("memory")

    @property
    def path_secret(self) -> bytes:
        return self._key("path_secret")

    @property
    def path_public(self) -> bytes:
        return self._key("path_public")

    @property
    def run(self) -> bytes:
        """A public half has none, so it is taken from the whole key beside it, if that is there."""
        if self._has("run"):
            return self._key("run")
        if self._has("memory"):
            return hashlib.blake2s(RUN_KEY_PURPOSE, key=self.memory).digest()
        whole = self.path.with_suffix("")
        if self.path.suffix == ".pub" and whole.is_file() and os.access(whole, os.R_OK):
            return KeyFile(whole).run
        raise UsageError(
            f"{self.path}: a public half can't start a run; give a key that the device's owner "
            f"has made with `riffle attest authorize`"
        )

    def checked(self) -> Path:
        """Return the path, if a machine can boot with it."""
        for name in ("memory", "path_secret"):
            self._key(name)
        return self.path


def _create(path: Path, mode: int, **keys: bytes) -> None:
    fields = {"format": FORMAT, "version": VERSION, **{k: v.hex() for k, v in keys.items()}}
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "w") as file:
        file.write(json.dumps(fields, indent=2) + "\n")


def _refuse_existing(*paths: Path) -> None:
    for path in paths:
        if os.path.lexists(path):
            raise UsageError(f"{path} exists, and a key is never overwritten: choose another name")


def authorize(device: KeyFile, path: Path) -> None:
    """Write the key of a verifier of paths."""
    _refuse_existing(path)
    device.checked()
    _create(path, 0o600, path_public=device.path_public, run=device.run)


def generate(path: Path) -> Path:
    """Write both files, and return the public one's name. Neither may exist."""
    public_path = Path(f"{path}.pub")
    _refuse_existing(path, public_path)
    secret = os.urandom(KEY_BYTES)
    public = sodium.public_key(secret)
    _create(path, 0o600, memory=os.urandom(KEY_BYTES), path_secret=secret, path_public=public)
    _create(public_path, 0o644, path_public=public)
    return public_path


def emulator_options(path: Path | None, has_engine: bool) -> tuple[list[str], list[int]]:
    """Return the options that give a machine its keys, and the descriptors that they name."""
    if path is None:
        return [], []
    keys = {"-fw_cfg name=opt/riffle/memory-key,file": KeyFile(path).memory}
    if has_engine:
        keys["-device path-engine,key-file"] = KeyFile(path).path_secret
    options, descriptors = [], []
    for option, key in keys.items():
        descriptors.append(os.memfd_create("key"))
        os.write(descriptors[-1], key)
        options += f"{option}=/dev/fd/{descriptors[-1]}".split()
    return options, descriptors
