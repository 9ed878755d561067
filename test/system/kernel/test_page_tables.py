"""PT-Rand, against a kernel with a bug; and the check on the machine code."""

import json
import subprocess

import pytest

from riffle.building import secret_check
from riffle.errors import RiffleError

SMALL_MEMORY = 96 << 20


def test_a_stray_write_reaches_a_page_table_without_ptrand(boot, buggy_image):
    guest = boot("ptrand=off", boot_image=buggy_image)
    assert guest.check(f"{guest.program('exploit')} direct") == "!\n"


@pytest.mark.parametrize("way", ["direct", "guess"])
def test_a_stray_write_halts_the_system(boot, buggy_image, way):
    guest = boot(boot_image=buggy_image)
    program = guest.program("exploit")
    with pytest.raises(pytest.fail.Exception, match="panicked"):
        guest.run(f"{program} {way}")
    assert "panic: stray memory access in the kernel\n  #0 stray_write+" in guest.log
    assert "ffff" not in guest.log


@pytest.mark.parametrize("table", ["user-root", "kernel-root", "window"])
def test_no_write_to_kernel_data_gets_a_forged_table_loaded(boot, buggy_image, table):
    guest = boot("rerand=off", boot_image=buggy_image, memory=SMALL_MEMORY)
    assert guest.check(f"{guest.program('exploit')} {table}") == "genuine\n"


def test_a_forged_root_is_loaded_without_ptrand(boot, buggy_image):
    guest = boot("ptrand=off", "rerand=off", boot_image=buggy_image, memory=SMALL_MEMORY)
    assert guest.check(f"{guest.program('exploit')} user-root") == "forged\n"


def test_the_real_kernel_has_no_such_bug(guest):
    assert guest.run(f"{guest.program('exploit')} direct").status == 128 + 11


def test_tables_cannot_be_multiplied_past_their_cap(boot):
    guest = boot("rerand=off", memory=SMALL_MEMORY)
    output = guest.check(guest.program("multiply_tables"))
    is_enomem, tables, limit, free_frames = map(int, output.split())
    assert is_enomem
    assert limit - 600 < tables <= limit
    assert free_frames > limit
    assert json.loads(guest.check("hardening --json"))["page_tables"] < limit / 4


def assembled(folder, code):
    (folder / "code.s").write_text(f"function:\n{code}\nret\n")
    subprocess.run(["clang-19", "-c", "code.s"], cwd=folder, check=True)
    return folder / "code.o"


def test_the_build_check_accepts_a_plain_access(tmp_path):
    code = "mov %dr3, %r11; mov (%r11,%rdi), %rax; mov %rsi, (%r11,%rdi); xor %r11d, %r11d"
    assert secret_check.check(assembled(tmp_path, code)) == 1


@pytest.mark.parametrize(
    "leak",
    [
        "mov %r11, (%rsp)",
        "push %r11",
        "call *%rax",
        "lea (%r11,%rdi), %rax",
        "mov %r11, %rax",
        "add %r11, %rdi; mov (%rdi), %rax; xor %edi, %edi",
        "mov %r11, %rax; xor %al, %al",
        "movq %r11, %xmm0",
        "jne function",
    ],
)
def test_the_build_check_refuses_a_leak(tmp_path, leak):
    with pytest.raises(RiffleError):
        secret_check.check(assembled(tmp_path, f"mov %dr3, %r11; {leak}; xor %r11d, %r11d"))
