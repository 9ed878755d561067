"""Decides which file, and which function of it, each sampled address belongs to.

Components and programs share much code. But one instance's code lies together, far from any
other's, so each such cluster of addresses goes whole to the file that explains the most of it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from riffle.profile.image import JUMP, TELLING_ANCHORS, Image, Match

CLUSTER_GAP = 4 << 20
VOTERS = 12
REACH_OF_JUMP = 2 << 30


def _clusters(addresses: Sequence[int]) -> Iterator[list[int]]:
    cluster: list[int] = []
    for address in sorted(addresses):
        if cluster and address - cluster[-1] > CLUSTER_GAP:
            yield cluster
            cluster = []
        cluster.append(address)
    if cluster:
        yield cluster


def attribute(code: Mapping[int, bytes], images: Sequence[Image]) -> dict[int, tuple[Image, Match]]:
    """`code` has the window around each address. What no file explains is left out."""

    @cache
    def certainty(image: Image, window: bytes) -> int:
        match = image.find(window, TELLING_ANCHORS)
        return match.certainty if match else 0

    find = cache(Image.find)
    found: dict[int, tuple[Image, Match]] = {}
    seen: Counter[Image] = Counter()
    unexplained: list[int] = []
    # The large clusters come first, so that a small one can go to a file that is known to run.
    for cluster in sorted(_clusters(list(code)), key=len, reverse=True):
        voters = [code[address] for address in cluster[:: max(1, len(cluster) // VOTERS)]]
        votes = {image: sum(certainty(image, window) for window in voters) for image in images}
        most = max(votes.values())
        if not most:
            unexplained += cluster
            continue
        tied = [image for image in images if votes[image] == most]
        if len(tied) > 1:  # the voters were all in shared code, so every address is asked
            votes = {image: sum(certainty(image, code[it]) for it in cluster) for image in tied}
        image = max(tied, key=lambda image: (votes[image], seen[image]))
        seen[image] += len(cluster)
        for address in cluster:
            if match := find(image, code[address]):
                found[address] = (image, match)
    # The entries of a program that has moved are a cluster of their own, near its other code.
    owners = {address // REACH_OF_JUMP: image for address, (image, _) in found.items()}
    for address in unexplained:
        near = (owners.get(address // REACH_OF_JUMP + step) for step in (0, -1, 1))
        if (owner := next(filter(None, near), None)) and find(owner, code[address]) is JUMP:
            found[address] = (owner, JUMP)
    return found
