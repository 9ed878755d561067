"""riffle debug: breakpoints, backtraces and variables follow every layout."""

import re

from riffle.paths import ROOT

STOPS = 12  # the shell asks twice in each layout, and two layouts may agree on one member
PROGRAM = """#include <stdio.h>
int total = 100;
__attribute__((noinline)) int add(int value)
{
    total += value;
    return total;
}
int main(int count, char **arguments)
{
    printf("the program got %d\\n", add(count + 40));
    return 0;
}
"""


def debug(riffle, commands, *options):
    words = [word for command in commands for word in ("-ex", command)]
    result = riffle("debug", "--boot", "rerand=off", *options, "--", "-batch", *words)
    assert "Error" not in result.output + result.errors, result
    return result


def test_breakpoints_in_the_kernel_a_moving_component_and_a_program(riffle, tmp_path):
    (tmp_path / "sum.c").write_text(PROGRAM)
    assert riffle("cc", "--asr", "-g", "sum.c", "-o", "sum").status == 0
    show = 'printf "{} at %p\\n", $pc'.format
    in_program = ["continue", show("program"), "backtrace", 'printf "total %d\\n", total']
    in_pm = ["continue", show("pm"), "print *request", "backtrace 2"]
    commands = [
        *("break servers/pm/main.c:on_call", *in_pm, "disable 1"),
        *("break sum.c:5", *in_program, "next", 'printf "total %d\\n", total', *in_program),
        *("tbreak serve_kernel_move_begin", "continue", "backtrace"),
        *("enable 1", *in_pm, "info breakpoints 1", "delete", "continue"),
    ]
    script = "./sum; ./sum; rerand pm; /bin/true; echo the end"
    output = debug(riffle, commands, "--put", "sum:/root", "--exec", script).output

    for place in ("program", "pm"):
        assert len(set(re.findall(rf"^{place} at (0x\w+)$", output, re.MULTILINE))) == 2, output
    assert re.findall(r"^total (\d+)$", output, re.MULTILINE) == ["100", "141", "100"], output
    assert len(re.findall(r"#0 +add \(value=41\).*\n#1 .* in main .*sum.c:10", output)) == 2, output
    assert re.search(
        r"#0 +serve_kernel_move_begin .*kernel/move/move.c:\d+\n#1 .*kernel/", output
    ), output
    assert len(re.findall(r"sender = [1-9].*\n#0 .* at servers/pm/.*\n#1 ", output)) == 2, output
    assert "<MULTIPLE>" not in output, "the retired layout's symbols remain"
    assert output.count("the program got 141") == 2
    assert "the end" in output


def test_a_breakpoint_follows_the_kernel_as_it_moves(riffle):
    show = ["continue", 'printf "at %p for %d\\n", $pc, caller->endpoint']
    commands = ["break serve_kernel_move_self", *show * 3, "info breakpoints 1", "delete"]
    script = "rerand kernel kernel kernel"
    output = debug(riffle, [*commands, "continue"], "--exec", script).output
    assert len(set(re.findall(r"^at (0xffff\w+) for 1$", output, re.MULTILINE))) == 3, output
    assert "<MULTIPLE>" not in output, "a retired layout's symbols remain"


def test_the_members_of_a_moving_component_and_of_the_kernel(riffle):
    umask = "caller->process->umask"
    in_vfs = f'printf "umask %o at %d\\n", {umask}, (char *)&{umask} - (char *)caller->process'
    in_kernel = 'printf "mover %d\\n", cpu.current->endpoint'
    commands = [f"break serve_vfs_umask if {umask} == 0753", *["continue", in_vfs] * STOPS]
    commands += ["delete", "tbreak serve_kernel_move_begin", "continue", in_kernel, "continue"]
    script = "umask 753; rerand vfs; umask 22; " * STOPS + "rerand vfs"
    output = debug(riffle, commands, "--exec", script).output
    offsets = re.findall(r"^umask 753 at (\d+)$", output, re.MULTILINE)
    assert len(offsets) == STOPS, output
    assert len(set(offsets)) > 1, output
    assert "mover 1\n" in output


def test_a_line_is_typed_into_the_console(riffle):
    commands = ["break serve_kernel_move_begin", "guest rerand vfs", "backtrace 1"]
    assert "#0  serve_kernel_move_begin" in debug(riffle, commands).output


def test_it_stops_where_any_program_fails(riffle, tmp_path):
    source = ROOT / "test" / "system" / "reports" / "failures.c"
    line = source.read_text().partition("the faulting line")[0].count("\n") + 1
    (tmp_path / "in").mkdir()
    for name, options in (("plain", []), ("fixed", ["-no-pie"]), ("placed", ["--asr"])):
        assert riffle("cc", "-g", "-D_GNU_SOURCE", *options, source, "-o", f"in/{name}").status == 0
    # A fault that is handled, or that is a probe's, is no failure.
    script = """cd in; ./plain probed; ./plain wild caught
        ./plain null_write; ./placed null_write thread
        ./fixed null_write child; ./plain null_in_libc; ./placed asserts; ./plain wild_jump
        ulimit -s 64; awk 'function f(n) { return f(n + 1) } BEGIN { f(0) }'
        echo the end"""
    show = ["continue", 'printf "stopped in %s\\n", way']
    commands = ["tbreak on_failure", "continue", *show * 6, "continue", "continue"]
    result = debug(riffle, commands, "--put", "in:/root/in", "--exec", script)
    before, *stops = result.output.split("A program fails here. ")

    assert re.search(r"on_failure \(number=11\) at .*failures.c", before), result
    assert len(stops) == 7, result
    for stop in stops[:3]:
        assert stop.startswith("null-dereference: the write is at address 0x8\n"), stop
        assert re.search(rf"#0 .*null_write \(\) at .*failures.c:{line}\n#1 .* in attempt", stop), (
            stop
        )
        assert f"{line}\t    nowhere[2] = 1;" in stop
        assert "stopped in null_write" in stop
    assert re.search(r"#0 .*strlen .*\n#1 .* in null_in_libc", stops[3]), stops[3]
    assert "sink = (int)strlen(" in stops[3]
    assert "assert(zero == 1);" in stops[4]
    assert re.search(r"#1 .* in wild_jump", stops[5]), stops[5]
    assert re.search(r"^stack-overflow.* in execute .*run.c:\d+", stops[6], re.DOTALL), stops[6]
    assert "the end" in result.output
    assert result.errors.count("null-dereference: the write") == 3
