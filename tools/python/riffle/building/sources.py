"""Fetches from Debian. No source file is handed out unless it has its pinned hash.

apt runs with a private configuration, made from the machine's own Debian mirrors, so fetching
needs no root and changes nothing outside the cache.
"""

import hashlib
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from riffle.errors import RiffleError, say
from riffle.host import find_tool, run_quietly
from riffle.paths import CACHE, locked, replacing

SOURCES = CACHE / "sources"
BINARIES = CACHE / "binaries"
APT = CACHE / "apt"
APT_HELPER = "/usr/lib/apt/apt-helper"
DEBIAN_RELEASE = "bookworm"
# A source may come from this one too. A binary may not: it would need that release's libraries.
NEXT_DEBIAN_RELEASE = "trixie"
PRIVATE_APT = [
    f"-oDir::Etc::sourcelist={APT / 'sources.list'}",
    f"-oDir::Etc::sourceparts={APT / 'parts'}",
    f"-oDir::State::lists={APT / 'lists'}",
    f"-oDir::Cache={APT / 'cache'}",
]


@dataclass(frozen=True)
class Source:
    """One file of a source package, in whichever version of the package has it."""

    package: str
    file: str
    sha256: str


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fetch(source: Source) -> Path:
    """Return the file's path in the cache, downloading it first if need be."""
    path = SOURCES / source.file
    if not path.exists():
        with locked(CACHE / "apt.lock"):
            if not path.exists():
                _download(source, path)
    found = file_sha256(path)
    if found != source.sha256:
        raise RiffleError(
            f"{path} has SHA-256 {found}, not the pinned {source.sha256}: "
            "delete it to fetch it again, or correct the pin"
        )
    return path


def _apt(program: str, *arguments: str) -> str:
    command = [find_tool(program, "apt"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def _machine_mirrors(kind: str) -> set[str]:
    """Return a line of this kind for each Debian entry of the machine's own configuration."""
    layout = "$(REPO_URI) $(RELEASE) $(COMPONENT)"
    targets = _apt("apt-get", "indextargets", "--no-release-info", "--format", layout)
    suites = (DEBIAN_RELEASE, f"{DEBIAN_RELEASE}-updates", f"{DEBIAN_RELEASE}-security")
    entries = (line.split() for line in targets.splitlines())
    places = {(it[0], it[1]) for it in entries if it[2:] == ["main"] and it[1] in suites}
    if kind == "deb-src":
        places |= {(uri, NEXT_DEBIAN_RELEASE) for uri, suite in places if suite == DEBIAN_RELEASE}
    return {f"{kind} {uri} {suite} main\n" for uri, suite in places}


def _update_index(kind: str = "deb-src") -> None:
    mirrors = _machine_mirrors(kind)
    if not mirrors:
        raise RiffleError(f"apt has no Debian {DEBIAN_RELEASE} mirror: add one to its sources")
    for folder in ("parts", "lists/partial", "cache"):
        (APT / folder).mkdir(parents=True, exist_ok=True)
    (APT / "sources.list").write_text("".join(sorted(mirrors)))
    _apt("apt-get", *PRIVATE_APT, "update")


def _addresses(source: Source) -> list[str]:
    """Return where the index says that the file is."""
    records = _apt("apt-cache", *PRIVATE_APT, "showsrc", "--only-source", source.package)
    addresses = []
    for version in re.findall(r"^Version: (\S+)$", records, re.MULTILINE):
        request = ("source", "--only-source", "--print-uris", f"{source.package}={version}")
        listing = _apt("apt-get", *PRIVATE_APT, *request)
        addresses += re.findall(rf"^'(\S+)' {re.escape(source.file)} ", listing, re.MULTILINE)
    return addresses


def _try_download(source: Source, path: Path) -> bool:
    for address in _addresses(source):
        command = [APT_HELPER, "download-file", address, str(path)]
        if subprocess.run(command, capture_output=True, check=False).returncode == 0:
            return True
    return False


def _download(source: Source, path: Path) -> None:
    say(f"fetching {source.file}")
    SOURCES.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        if _try_download(source, draft):
            return
        _update_index()
        if not _try_download(source, draft):
            raise RiffleError(
                f"could not fetch {source.file} of Debian's source package {source.package}: "
                f"check the network, or put the file in {SOURCES}"
            )


def fetch_binary(package: str, *, is_alias: bool = False) -> Path:
    """Return a folder with the package's files, or those of the one that an alias depends on.

    Debian drops a binary package once it is superseded, so there is no hash to pin. apt checks the
    current one against its signed index, and the cache then keeps that one.
    """
    folder = BINARIES / package
    if not folder.exists():
        with locked(CACHE / "apt.lock"):
            if not folder.exists():
                _unpack_binary(package, folder, is_alias=is_alias)
    return folder


def _download_binary(package: str, path: Path, *options: str, is_alias: bool) -> bool:
    if is_alias:
        records = _apt("apt-cache", *options, "depends", package)
        package = next(iter(re.findall(r"Depends: (\S+)", records)), package)
    listing = _apt("apt-get", *options, "download", "--print-uris", package)
    for address, digest in re.findall(r"^'(\S+)' \S+ \d+ (\S+)$", listing, re.MULTILINE):
        command = [APT_HELPER, "download-file", address, str(path), digest]
        if subprocess.run(command, capture_output=True, check=False).returncode == 0:
            return True
    return False


def _unpack_binary(package: str, folder: Path, *, is_alias: bool) -> None:
    say(f"fetching {package}")
    BINARIES.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=BINARIES) as scratch:
        archive, files = Path(scratch, "package.deb"), Path(scratch, "files")
        if not _download_binary(package, archive, is_alias=is_alias):
            _update_index("deb")
            if not _download_binary(package, archive, *PRIVATE_APT, is_alias=is_alias):
                raise RiffleError(f"could not fetch Debian's package {package}: check the network")
        run_quietly(find_tool("dpkg-deb", "dpkg"), "--extract", archive, files)
        files.rename(folder)
