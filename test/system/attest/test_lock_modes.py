"""Each lock mode catches or misses a moving marker just as its definition implies.

The verifier pauses each measurement half-way through the marker's eight pages, so that what has
been hashed when the marker moves doesn't depend on speed.
"""

from itertools import combinations

import pytest

from riffle.attest.memory import PAGE_BYTES, USER_END, Challenge, Flag, Measurement, Page, Stage

PAGES = 8
BEHIND, AHEAD, NOWHERE = 1, 6, -1
MARKER = b"RIFFLE-MALWARE!\0"
READ_WRITE = 3
WAITS, RUNS = True, False
CHANCE_SECONDS = 0.1  # for a writer that should be waiting to show that it isn't

MOVES = {
    "hides": (AHEAD, BEHIND),
    "runs ahead": (BEHIND, AHEAD),
    "erases itself": (AHEAD, NOWHERE),
    "leaves late": (BEHIND, NOWHERE),
    "arrives": (NOWHERE, AHEAD),
}
# For each of those moves: where the measurement sees the marker, and whether the writer waits.
AT_THE_START = [{AHEAD}, {BEHIND}, {AHEAD}, {BEHIND}, set()]
AT_THE_END = [{AHEAD}, {BEHIND, AHEAD}, set(), {BEHIND}, {AHEAD}]
IN_PASSING = [set(), {BEHIND, AHEAD}, set(), {BEHIND}, {AHEAD}]
OUTCOMES = {
    "no-lock": (IN_PASSING, [RUNS] * 5),
    "all-lock": (AT_THE_START, [WAITS] * 5),
    "dec-lock": (AT_THE_START, [WAITS, WAITS, WAITS, RUNS, WAITS]),
    "inc-lock": (AT_THE_END, [WAITS, WAITS, RUNS, WAITS, RUNS]),
    "all-lock-ext": (AT_THE_START, [WAITS] * 5),
    "inc-lock-ext": (AT_THE_END, [WAITS, WAITS, RUNS, WAITS, RUNS]),
    "cpy-lock": (AT_THE_START, [RUNS] * 5),
    "cpy-lock-writeback": (AT_THE_START, [RUNS] * 5),
    "cpy-lazy": (AT_THE_START, [RUNS] * 5),
    "detect": (IN_PASSING, [RUNS] * 5),
}


class Marker:
    """The guest's `marker`, in the foreground of the device's shell."""

    def __init__(self, device, link, way="store", page=NOWHERE, user="root"):
        self.device, self.link, self.way = device, link, way
        command = f"/usr/local/bin/marker {way} {page}"
        device.send(command if user == "root" else f"su {user} -c '{command}'")
        pid, address = device.read_line().split()
        self.pid, self.address = int(pid), int(address, 16)

    def close(self):
        self.device.send("quit")
        self.finish()
        self.device.check("true")

    def measure(self, mode, pages=PAGES, **settings):
        span = range(self.address, self.address + pages * PAGE_BYTES)
        challenge = Challenge(self.pid, mode, **{"span": span, **settings})
        return Measurement(self.link, self.device.key.memory, challenge)

    def move(self, source, target, waits=RUNS):
        self.device.send(f"move {source} {target}")
        assert self.device.read_line() == "starting"
        if waits:
            self.check_waiting()
        else:
            self.finish()

    def check_waiting(self):
        assert not self.device.has_output(CHANCE_SECONDS)

    def finish(self):
        assert self.device.read_line() == "done"

    def found(self):
        self.device.send("find")
        digits = self.device.read_line()
        self.finish()
        return {page for page, digit in enumerate(digits) if digit == "1"}

    def _pages(self, marked):
        for page in range(PAGES):
            start = MARKER if page in marked else bytes(len(MARKER))
            rest = bytes([0 if self.way in ("sparse", "discard") else page + 1])
            yield Page(self.address + page * PAGE_BYTES, READ_WRITE, start.ljust(PAGE_BYTES, rest))

    def seen_by(self, measurement):
        """Return the pages in which that measurement's digest has the marker."""
        assert (measurement.report.stage, measurement.report.error) == (Stage.MEASURED, 0)
        choices = (set(it) for count in range(3) for it in combinations((BEHIND, AHEAD), count))
        (marked,) = (it for it in choices if measurement.saw(self._pages(it)))
        return marked


@pytest.fixture
def marker(device, link):
    markers = []

    def start(*arguments):
        markers.append(Marker(device, link, *arguments))
        return markers[0]

    yield start
    markers[0].close()


def play(marker, mode, move, way, user="root"):
    source, target = MOVES[move]
    seen, waits = (column[list(MOVES).index(move)] for column in OUTCOMES[mode])
    marker = marker(way, source, user)
    measurement = marker.measure(mode, pause_after=PAGES // 2, reaction="continue")
    assert measurement.report.stage == Stage.PAUSED

    marker.move(source, target, waits)
    report = measurement.resume()
    if mode.endswith("-ext"):
        marker.check_waiting()
        report = measurement.release()
    if waits:
        marker.finish()

    assert marker.seen_by(measurement) == seen
    assert (report.waited_ns > 0) == waits
    assert report.writes > 0 or not (waits or mode == "detect")
    assert marker.found() == {source if mode == "cpy-lock-writeback" else target} - {NOWHERE}


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("mode", OUTCOMES)
def test_a_marker_is_caught_or_missed(marker, mode, move):
    play(marker, mode, move, "store")


@pytest.mark.parametrize("way", ["kernel", "alias", "kernel-alias", "remap", "threads"])
@pytest.mark.parametrize("mode", [mode for mode in OUTCOMES if not mode.endswith("-ext")])
def test_a_lock_covers_each_way_to_write(marker, mode, way):
    play(marker, mode, "hides", way)


@pytest.mark.parametrize("way", ["file", "kernel-file"])
@pytest.mark.parametrize("mode", ["all-lock", "cpy-lazy", "cpy-lock-writeback"])
def test_a_mapped_file_is_measured_and_locked_before_it_is_touched(marker, mode, way):
    play(marker, mode, "hides", way)


def test_a_lock_covers_an_ordinary_users_aliases(marker):
    play(marker, "all-lock", "hides", "alias", "user")


@pytest.mark.parametrize("mode", ["all-lock", "inc-lock", "cpy-lock-writeback"])
def test_a_page_without_a_frame_is_locked_and_restored_too(marker, mode):
    marker = marker("sparse", AHEAD)
    measurement = marker.measure(mode, pause_after=1)
    waits = mode != "cpy-lock-writeback"
    marker.move(NOWHERE, BEHIND, waits)
    measurement.resume()
    if waits:
        marker.finish()
    assert marker.seen_by(measurement) == {AHEAD}
    assert marker.found() == ({BEHIND, AHEAD} if waits else {AHEAD})


@pytest.mark.parametrize("mode", ["all-lock", "dec-lock", "inc-lock"])
def test_unmapping_a_locked_page_waits(marker, mode):
    marker = marker("discard", AHEAD)
    measurement = marker.measure(mode, pause_after=1)
    waits = mode != "dec-lock"  # which has released its only page
    marker.move(AHEAD, NOWHERE, waits)
    measurement.resume()
    if waits:
        marker.finish()
    assert (marker.seen_by(measurement), marker.found()) == ({AHEAD}, set())


def test_a_lock_covers_the_heap_pages_that_alias_a_frame(device, marker):
    if '"plain"' in device.check("hardening --json"):
        pytest.skip("the plain heap has no aliases")
    marker = marker("heap")
    measurement = marker.measure("all-lock-ext", pages=1)
    marker.move(NOWHERE, 0, WAITS)
    assert measurement.release().writes == 1
    marker.finish()


@pytest.mark.parametrize(("releases_page", "writes"), [(False, 1), (True, 2)])
@pytest.mark.parametrize("reaction", ["abort", "continue", "restart"])
def test_detection_reacts_as_asked(marker, reaction, releases_page, writes):
    marker = marker("store", AHEAD)
    measurement = marker.measure(
        "detect", pause_after=PAGES // 2, reaction=reaction, releases_page=releases_page
    )
    marker.move(AHEAD, BEHIND)
    report = measurement.resume()
    assert (report.writes, report.restarts) == (writes, reaction == "restart")
    assert bool(report.flags & Flag.ABORTED) == (reaction == "abort")
    if reaction != "abort":
        assert marker.seen_by(measurement) == ({BEHIND} if reaction == "restart" else set())


def test_detection_reports_nothing_if_nothing_is_written(marker):
    marker = marker("store", AHEAD)
    measurement = marker.measure("detect")
    assert (measurement.report.writes, marker.seen_by(measurement)) == (0, {AHEAD})


@pytest.mark.parametrize("settings", [{}, {"pause_after": 1}], ids=["extended", "paused"])
def test_a_lock_that_the_verifier_abandons_times_out(marker, settings):
    marker = marker()
    measurement = marker.measure("all-lock-ext", hold_seconds=0.2, **settings)
    marker.move(NOWHERE, 0)
    assert measurement.release().flags & Flag.EXPIRED


@pytest.mark.parametrize("mode", OUTCOMES)
def test_a_whole_process_is_measured_and_goes_on(marker, mode):
    marker = marker("alias", AHEAD)
    measurement = marker.measure(mode, span=range(USER_END))
    assert (measurement.report.error, measurement.report.flags) == (0, 0)
    assert measurement.report.pages > PAGES
    if mode.endswith("-ext"):
        measurement.release()
    assert marker.found() == {AHEAD}
