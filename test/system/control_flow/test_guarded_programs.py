"""`riffle cc --cfi`. test/system/moving has such programs moved, and throws exceptions in one."""

import subprocess
from pathlib import Path

import pytest

from harness.processes import RIFFLE
from riffle.building.build import cached_settings
from riffle.paths import BUILD, ROOT

SOURCE = Path(__file__).with_name("guarded.c")
HONEST = [
    "no_call_reaches_a_shadow",
    "a_child_has_its_own_copy",
    "a_stack_may_be_anywhere",
    "a_shadow_goes_with_its_stack",
    "a_copy_of_a_jump_buffer_will_do",
]
SIGABRT = 6
CALLER = """
#include <stdio.h>
#include <stdlib.h>
static void release(char *text) { puts(text); }
static void (*volatile pointer)(void *) = (void (*)(void *))release;
__attribute__((constructor)) static void first(void) { puts("constructed"); fflush(stdout); }
int main(void) { pointer("cast"); }
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    output = tmp_path_factory.mktemp("guarded") / "guarded"
    options = ["--cfi", "-O2", "-w", "-D_GNU_SOURCE", f"-I{ROOT}"]
    subprocess.run([RIFFLE, "cc", *options, SOURCE, "-o", output], check=True)
    return output


@pytest.fixture
def quiet(guest_with, program):
    guest = guest_with("rerand=off")
    guest.put(program, "guarded")
    return guest


@pytest.mark.parametrize("case", HONEST)
def test_an_honest_program_runs(quiet, case):
    assert f"passed: {case}\n" in quiet.check(f"./guarded {case}")


def test_each_exec_has_its_own_base_and_leaves_it_to_no_other_program(quiet):
    plain = quiet.program("guarded")
    output = quiet.check(f"./guarded print_base; ./guarded print_base; {plain} print_base")
    first, second, none = (it.split()[1] for it in output.splitlines() if it.startswith("base"))
    assert none == "0"
    assert len({first, second, none}) == 3


@pytest.mark.parametrize(
    ("case", "report", "function"),
    [
        ("forge_return_in_a_thread", "changed return address", "victim"),
        ("forge_jump", "changed jmp_buf", "longjmp"),
    ],
)
def test_a_violation_is_reported_and_runs_no_handler(quiet, case, report, function):
    assert quiet.run(f"{quiet.program('guarded')} {case}").status == 0, "unguarded, it goes through"
    result = quiet.run(f"./guarded {case}")
    assert result.status == 128 + SIGABRT, result
    headline, first_frame, *_ = result.errors.splitlines()
    assert f"control-flow violation: {report}" in headline
    assert function in first_frame


def test_a_file_may_go_by_signatures_in_place_of_types(guest, riffle, tmp_path):
    (tmp_path / "caller.c").write_text(CALLER)
    for options, output in (([], ""), (["-fno-sanitize=kcfi"], "cast\n")):
        assert riffle("cc", "--cfi", *options, "-c", "caller.c").status == 0
        assert riffle("cc", "--cfi", "caller.o", "-o", "caller").errors == ""
        guest.put(tmp_path / "caller", "caller")
        result = guest.run("./caller")
        assert result.output == f"constructed\n{output}"
        assert ("call to no function of the pointer's type" in result.errors) == (not output)


def test_the_link_warns_of_a_file_that_it_cannot_guard(riffle, tmp_path):
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    assert riffle("cc", "-c", "main.c").status == 0
    assert "main.o was compiled without --cfi" in riffle("cc", "--cfi", "main.o").errors


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--cfi=all"], "expected --cfi, --cfi=call-targets, --cfi=shadow-stack"),
        (["--cfi", "-nostdlib"], "-nostdlib does not go with --cfi"),
        (["--cfi", "--component"], "every component has it"),
    ],
)
def test_a_bad_option_is_refused(riffle, words, message):
    result = riffle("cc", *words, SOURCE)
    assert (result.status, message in result.errors) == (2, True), result


@pytest.mark.skipif(bool(cached_settings()["RIFFLE_WITHOUT"]), reason="a part may be left out")
@pytest.mark.parametrize("name", ["su", "httpd"])
def test_the_systems_exposed_programs_have_both_parts(name):
    contents = (BUILD / "programs" / name).read_bytes()
    assert b".data.rel.ro.riffle.targets." in contents
    assert b"__shadow_enable" in contents
