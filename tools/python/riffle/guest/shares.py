"""The host's folders that are live in the guest. Each is a virtio-9p device; see docs/shares.md."""

import os
import posixpath
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from riffle.errors import UsageError
from riffle.guest.channel import TIME, Channel, Frame, strings, text_in

SHARE_LIMIT = 7  # TRANSPORT_DEVICES, in interfaces/protocols/transport.h
GUEST_PATH_LIMIT = 4095
KEPT_PLACES = ("/", "/dev")


@dataclass(frozen=True)
class Share:
    host: Path
    guest: str
    writable: bool = False

    @property
    def place(self) -> PurePosixPath:
        """Where it is mounted, with no `.`, `..` or needless slash."""
        return PurePosixPath(posixpath.normpath("/" + self.guest.lstrip("/")))

    def refusal(self, reason: str) -> UsageError:
        option = f"--share {self.host}:{self.guest}{':rw' if self.writable else ''}"
        return UsageError(text_in(os.fsencode(f"{option}: {reason}")))


def check_shares(shares: Sequence[Share]) -> None:
    """Refuse now what the emulator or the guest would, later and less clearly."""
    if len(shares) > SHARE_LIMIT:
        raise shares[SHARE_LIMIT].refusal(f"a guest has {SHARE_LIMIT} shares at most")
    for number, share in enumerate(shares):
        if problem := _own_problem(share) or _nesting_problem(share, shares):
            raise share.refusal(problem)
        if any(earlier.place == share.place for earlier in shares[:number]):
            raise share.refusal(f"another share is at {share.place} already")


def _own_problem(share: Share) -> str | None:
    try:
        os.close(os.open(f"{share.host}/.", os.O_RDONLY | os.O_DIRECTORY))
    except NotADirectoryError:
        return "only a folder can be shared; --put copies a file"
    except OSError as error:
        return error.strerror
    if not share.guest.startswith("/"):
        return "the guest's path must start with /"
    if len(os.fsencode(share.place)) > GUEST_PATH_LIMIT:
        return f"the guest's path has over {GUEST_PATH_LIMIT} bytes"
    if str(share.place) in KEPT_PLACES:
        return f"the guest needs its own {share.place}; choose another folder"
    return None


def _nesting_problem(share: Share, shares: Sequence[Share]) -> str | None:
    around = [other for other in shares if other.place in share.place.parents]
    outer = max(around, key=lambda other: len(other.place.parts), default=None)
    if outer is None or outer.writable:
        return None
    point = outer.host / share.place.relative_to(outer.place)
    return None if point.is_dir() else f"it is inside a read-only share, so make {point} first"


def share_options(shares: Sequence[Share]) -> list[str]:
    """The guest numbers the shares in the order of their PCI slots, which is the order here."""
    options = []
    for number, share in enumerate(shares):
        path = str(share.host.absolute()).replace(",", ",,")
        # `remap` keeps the inodes apart if other file systems are mounted inside the folder.
        folder = f"local,id=share{number},security_model=none,multidevs=remap,path={path}"
        # hostfs reads the tag. Only `readonly` protects the host.
        tag = f"{'rw' if share.writable else 'ro'}:{os.geteuid()}:{os.getegid()}"
        device = "virtio-9p-pci,disable-legacy=on,ioeventfd=off,vectors=0"
        options += ["-fsdev", f"{folder},readonly={'off' if share.writable else 'on'}"]
        options += ["-device", f"{device},fsdev=share{number},mount_tag={tag}"]
    return options


def mount_shares(channel: Channel, shares: Sequence[Share]) -> None:
    """Have init mount them, each after those that it is inside, and set the guest's clock."""
    for number, share in sorted(enumerate(shares), key=lambda pair: len(pair[1].place.parts)):
        channel.send(Frame.SHARE, strings(b"%d" % number, os.fsencode(share.place)))
        frame, reason = channel.receive(Frame.DONE, Frame.FAILED)
        if frame == Frame.FAILED:
            raise share.refusal(text_in(reason))
    if shares:
        channel.send(Frame.CLOCK, TIME.pack(time.time_ns()))
