"""One run of the emulator. It never outlives this process, and it leaves no file behind.

COM1 is the terminal, COM2 the system log, and a virtio serial port the channel to init.
"""

import os
import signal
import socket
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from riffle import emulator, linux, session
from riffle.attest import keys
from riffle.channel import PAYLOAD_LIMIT, Channel, ChannelClosedError, Frame, ProtocolError
from riffle.errors import STATUS_SYSTEM_FAILED, STATUS_TIMEOUT, RiffleError, UsageError
from riffle.host import dying_with_parent, find_tool, install_packages, listed_packages
from riffle.network import Forward, card_options
from riffle.paths import IMAGES, INSTALLED, ROOT_IMAGE
from riffle.system_log import SystemLog

MODELS = ("riffle", "stock", "kvm")
SYSTEMS = ("riffle", "linux")
DEFAULT_MEMORY = 1 << 30
SEED_BYTES = 64
KVM_DEVICE = "/dev/kvm"
# QEMU's statuses, when the guest writes to the isa-debug-exit port.
QEMU_PANIC = 3
QEMU_BOOT_REFUSED = 5


@dataclass(frozen=True)
class Configuration:
    model: str = MODELS[0]
    memory: int = DEFAULT_MEMORY
    boot_options: Sequence[str] = ()
    disk: Path | None = None  # without one, changes to the root disk are thrown away
    os: str = SYSTEMS[0]
    log: Path | None = None
    qmp: Path | None = None
    cpu: str | None = None  # QEMU's name for one, in place of the machine's best
    network: str | None = None  # one of network.NETWORKS
    forwards: Sequence[Forward] = ()
    boot_image: Path = IMAGES / "boot.iso"
    system_image: Path = IMAGES / "system.img"
    gdb: Path | None = None  # the machine starts stopped, and waits for gdb on this socket
    attest_key: Path | None = None
    interactive: bool = False  # COM1 is this process's terminal
    terminal_filter: Callable[[bytes], bytes] = bytes  # what it prints goes through this


class SystemFailedError(RiffleError):
    """The guest panicked, or stopped unasked. `report` has the log's lines that say why."""

    def __init__(self, message: str, report: Sequence[str]) -> None:
        super().__init__(message, STATUS_SYSTEM_FAILED)
        self.report = report


class TimeLimitError(RiffleError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"stopped the guest after {seconds:g} s", STATUS_TIMEOUT)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Raise TimeLimitError in the block after so long, whatever it is waiting for."""

    def expire(_number: int, _frame: object) -> None:
        raise TimeLimitError(seconds or 0)

    previous = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds or 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def emulator_command(model: str) -> list[str]:
    """Return the emulator and its CPU, installing or building it if need be."""
    if model == "kvm" and not os.access(KVM_DEVICE, os.R_OK | os.W_OK):
        raise UsageError(f"--machine kvm: {KVM_DEVICE} is absent or not yours; try another machine")
    install_packages(listed_packages("run"))
    if model == "riffle":
        return [*emulator.executable(), "-accel", "tcg", "-cpu", "max"]
    stock = find_tool("qemu-system-x86_64", "qemu-system-x86")
    if model == "kvm":
        return [stock, "-accel", "kvm", "-cpu", "host"]
    return [stock, "-accel", "tcg", "-cpu", "max"]


def _escaped(value: object) -> str:
    return str(value).replace(",", ",,")


def _disk_options(boot_image: Path, system_image: Path, disk: Path | None) -> list[str]:
    """Disks are numbered in the order of their PCI slots, which is the order given here."""
    root = _escaped(disk.absolute()) if disk else f"{_escaped(ROOT_IMAGE)},snapshot=on"
    root_format = "qcow2" if INSTALLED and not disk else "raw"
    drive = "if=none,format=raw"
    return [
        *("-drive", f"{drive},id=boot,readonly=on,file={_escaped(boot_image)}"),
        *("-device", "ide-cd,drive=boot,bootindex=0"),
        *("-drive", f"{drive},id=system,readonly=on,file={_escaped(system_image)}"),
        *("-device", "virtio-blk-pci,drive=system,disable-legacy=on"),
        *("-drive", f"if=none,format={root_format},id=root,file={root}"),
        *("-device", "virtio-blk-pci,drive=root,disable-legacy=on"),
    ]


def _system_options(configuration: Configuration) -> list[str]:
    if configuration.os == "riffle":
        return _disk_options(
            configuration.boot_image, configuration.system_image, configuration.disk
        )
    options = linux.boot_options(emulated=configuration.model != "kvm")
    if configuration.disk:
        disk = configuration.disk.absolute()
        options += ["-drive", f"if=none,format=raw,id=disk,file={_escaped(disk)}"]
        options += ["-device", "virtio-blk-pci,drive=disk,disable-legacy=on"]
    return options


def _options(configuration: Configuration, channel: int, log: int, seed: int) -> list[str]:
    terminal = "stdio,mux=on,signal=off" if configuration.interactive else "null"
    options = [
        *("-machine", "pc", "-nodefaults", "-no-user-config", "-no-reboot", "-display", "none"),
        *("-m", f"{configuration.memory}B"),
        *("-chardev", f"{terminal},id=terminal", "-serial", "chardev:terminal"),
        *("-chardev", f"file,id=log,path=/dev/fd/{log}", "-serial", "chardev:log"),
        *("-device", "isa-debug-exit,iobase=0xf4,iosize=4"),
        *("-fw_cfg", f"name=opt/riffle/seed,file=/dev/fd/{seed}"),
        *_system_options(configuration),
        # A virtconsole would drop output while the host is slow to read; a plain port waits.
        *("-chardev", f"socket,id=host,fd={channel}"),
        *("-device", "virtio-serial-pci,disable-legacy=on,max_ports=2"),
        *("-device", "virtserialport,nr=1,chardev=host"),
        *("-device", "virtio-rng-pci,disable-legacy=on"),
        *card_options(configuration.network, configuration.forwards),
    ]
    if configuration.boot_options:
        text = _escaped(" ".join(configuration.boot_options))
        options += ["-fw_cfg", f"name=opt/riffle/options,string={text}"]
    if configuration.cpu:
        options += ["-cpu", configuration.cpu]
    if configuration.qmp:
        options += ["-qmp", f"unix:{_escaped(configuration.qmp)},server=on,wait=off"]
    if configuration.gdb:
        options += ["-S", "-gdb", f"unix:{_escaped(configuration.gdb)},server=on,wait=off"]
    return options


class Machine:
    """Starts the emulator. `close` ends it, as does the end of the thread that made it."""

    def __init__(self, configuration: Configuration, command: Sequence[str]) -> None:
        has_engine = configuration.model == "riffle"
        key_options, key_files = keys.emulator_options(configuration.attest_key, has_engine)
        self.log = SystemLog(configuration.log)
        ours, theirs = socket.socketpair()
        self.channel = Channel(ours)
        seed = os.memfd_create("seed")
        os.write(seed, os.urandom(SEED_BYTES))
        passed = (theirs.detach(), self.log.input, seed)
        terminal = None if configuration.interactive else subprocess.DEVNULL
        try:
            # The emulator's own complaints join the log, and never the command's streams.
            self._process = subprocess.Popen(
                [*command, *_options(configuration, *passed), *key_options],
                stdin=terminal,
                stdout=subprocess.PIPE,
                stderr=self.log.input,
                pass_fds=(*passed, *key_files),
                start_new_session=not configuration.interactive,
                preexec_fn=dying_with_parent(signal.SIGKILL),
            )
        finally:
            for descriptor in (*passed, *key_files):
                os.close(descriptor)
        self._readers = [
            self.log.reader,
            threading.Thread(
                target=self._relay, args=(configuration.terminal_filter,), daemon=True
            ),
        ]
        for reader in self._readers:
            reader.start()

    def _relay(self, terminal_filter: Callable[[bytes], bytes]) -> None:
        if self._process.stdout:
            with self._process.stdout as output:
                while data := os.read(output.fileno(), PAYLOAD_LIMIT):
                    with suppress(OSError):  # the terminal may have hung up
                        session.write_output(1, terminal_filter(data))

    def _finish_reading(self) -> None:
        for reader in self._readers:
            reader.join()

    @contextmanager
    def explaining_failure(self) -> Iterator[None]:
        """Turn the loss of the channel into an error that says what became of the guest."""
        try:
            yield
        except ChannelClosedError:
            self.wait()
            raise self._failure("the guest stopped before its work was done") from None
        except ProtocolError as error:
            raise self._failure(f"the guest sent {error}") from None

    def power_off(self) -> None:
        """Have init write everything to disk and stop the machine."""
        with suppress(ChannelClosedError):
            self.channel.send(Frame.POWER_OFF)
            self.channel.drain()
        self.wait()

    def wait(self) -> None:
        """Wait for the emulator to end, and raise an error unless the guest powered off."""
        status = self._process.wait()
        self._finish_reading()
        if status == QEMU_BOOT_REFUSED:
            raise UsageError(" ".join(self._log_from("boot: ")[:1]))
        if status == QEMU_PANIC:
            raise self._panic()
        if status != 0:
            raise self._failure(f"the emulator ended with status {status}")

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._finish_reading()
        self.channel.connection.close()

    def _log_from(self, prefix: str) -> list[str]:
        lines = self.log.lines()
        starts = (number for number, line in enumerate(lines) if line.startswith(prefix))
        return lines[next(starts, 0) :]

    def _panic(self) -> SystemFailedError:
        """A refused root disk is no bug, so show the file system's reasons, not a backtrace."""
        report = self._log_from("panic: ")
        reasons = [line.partition("] ")[2] for line in self.log.lines() if "] ext2: " in line]
        if reasons and "mount the root disk" in report[0]:
            return SystemFailedError("the guest refused its root disk", reasons)
        return SystemFailedError("the system panicked", report)

    def _failure(self, message: str, last_lines: int = 10) -> SystemFailedError:
        return SystemFailedError(message, self.log.lines()[-last_lines:])
