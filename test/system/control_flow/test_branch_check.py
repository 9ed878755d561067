"""The check on the machine code: what it accepts, and each way round a guard that it refuses."""

import subprocess

import pytest

from riffle.building import branch_check
from riffle.building.build import cached_settings
from riffle.errors import RiffleError
from riffle.paths import BUILDS

SAVE = "mov (%rsp), %r11; mov %r11, %gs:(%rsp)"
COMPARE = "mov %gs:(%rsp), %r11; cmp %r11, (%rsp); je 1f; call __cfi_bad_return; 1:"
MARK = "movq $7, %gs:-8(%rsp)"
COMPARE_MARK = "cmpq $7, %gs:-8(%rsp); je 1f; call __cfi_bad_return; 1: movq $0, %gs:-8(%rsp)"
WRITE = "mov %rsi, (%rdi)"
SLOT_OPEN = ".byte 0x0f, 0x04, 0x00"


def search(register="rax", table="__call_targets.1"):
    return (
        f"imul $0x61c88647, %eax, %r10d; shr $28, %r10d; shl $3, %r10d; add {table}(%rip), %r10; "
        f"2: cmp (%r10), %{register}; je 3f; add $8, %r10; cmpq $0, -8(%r10); jne 2b; "
        f"mov %{register}, %rdi; call __cfi_bad_call; 3:"
    )


def check(folder, code):
    (folder / "code.s").write_text(f"function:\n{code}\n")
    subprocess.run(["clang-19", "-c", "code.s"], cwd=folder, check=True)
    return branch_check.check(folder / "code.o")


@pytest.mark.parametrize(
    ("code", "counts"),
    [
        ("mov (%rdi), %rax; ret", {"returns after no write": 1}),
        (f"{SAVE}; {WRITE}; {COMPARE} ret", {"returns": 1}),
        (f"{SAVE}; {SLOT_OPEN}; jmp 4f; .skip 0x40f, 0xcc; 4: {COMPARE} jmp other", {"returns": 1}),
        (f"{SAVE}; {search()} call *%rax; {COMPARE} ret", {"indirect calls": 1, "returns": 1}),
        (f"{SAVE}; {MARK}; mov %rbp, %rsp; {COMPARE_MARK}; {COMPARE} ret", {"returns": 1}),
    ],
    ids=["no write", "return", "tail call", "call", "marked frame"],
)
def test_it_accepts_a_guard(tmp_path, code, counts):
    assert check(tmp_path, code) == counts


REFUSED = {
    "plain return": (f"{WRITE}; ret", "shadow stack"),
    "after a call": ("call other; ret", "shadow stack"),
    "after a kernel call": ("syscall; ret", "shadow stack"),
    "after a string": ("rep stosb; ret", "shadow stack"),
    "plain tail call": (f"{WRITE}; jne other; ud2", "shadow stack"),
    "no copy": (f"{WRITE}; {COMPARE} ret", "shadow stack"),
    "copied too late": (f"{WRITE}; {SAVE}; {COMPARE} ret", "shadow stack"),
    "written since": (f"{SAVE}; {COMPARE} {WRITE}; ret", "shadow stack"),
    "jumped over": (f"{SAVE}; {WRITE}; jne 1f; {COMPARE} ret", "shadow stack"),
    "unmarked frame": (f"{SAVE}; {WRITE}; leave; {COMPARE} ret", "another function's frame"),
    "plain call": ("call *%rax; ud2", "call targets"),
    "through memory": ("call *8(%rdi); ud2", "call targets"),
    "jump table": ("jmp *(%rax, %rdi, 8)", "call targets"),
    "other register": (f"{search('rbx')} call *%rax; ud2", "call targets"),
    "loaded again": (f"{search()} mov (%rsp), %rax; call *%rax; ud2", "call targets"),
    "no table": (f"{search(table='variable')} call *%rax; ud2", "call targets"),
    "search passed by": (f"jne 3f; {search()} call *%rax; ud2", "call targets"),
    "unknown bytes": (".byte 0x0f, 0x04, 0x02; ud2", "can't be decoded"),
}


@pytest.mark.parametrize(("code", "reason"), REFUSED.values(), ids=list(REFUSED))
def test_it_refuses_a_branch_without_one(tmp_path, code, reason):
    with pytest.raises(RiffleError, match=f"function\\+0x.*{reason}"):
        check(tmp_path, code)


@pytest.mark.skipif(bool(cached_settings()["RIFFLE_WITHOUT"]), reason="a part may be left out")
@pytest.mark.parametrize(
    ("part", "other"), [("call-targets", "shadow-stack"), ("shadow-stack", "call-targets")]
)
def test_it_refuses_a_real_build_that_lacks_a_part(part, other):
    build = BUILDS / f"faulty-no-{part}" / "build.o"
    refused = {}
    for checked in (part, other):
        with pytest.raises(RiffleError) as refusal:
            branch_check.check(build, {checked})
        refused[checked] = {it.split("+")[0].strip() for it in str(refusal.value).splitlines()[1:]}
    assert all(it.startswith("planted_") for it in refused[other]), "only the planted assembly"
    assert not all(it.startswith("planted_") for it in refused[part])
