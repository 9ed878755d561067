"""Each way to miss a local or a global is stopped and named, and its legal twin runs."""

import errno
import re
import signal

import pytest

SEGMENTATION_FAULT = 128 + signal.SIGSEGV
ABORTED = 128 + signal.SIGABRT

STACK = "stack-buffer-overflow: the write is 0 bytes after a"
GLOBAL = "global-buffer-overflow: the write is 0 bytes after a"
CONSTANT = "global-buffer-overflow: the read is 0 bytes after a"
BUFFER = f"{STACK} 13-byte local, 'buffer' of overflow"
DEAD = "the read is 4 bytes inside a dead 13-byte local,"
RETURNED = f"stack-use-after-return: {DEAD}"
CASES = {
    "overflow": BUFFER,
    "underflow": "stack-buffer-underflow: the read is 1 byte before a 13-byte local, 'buffer'",
    "far_overflow": "stack-buffer-overflow: the read is 120 bytes after a 13-byte local, 'buffer'",
    "large_overflow": f"{STACK} 100000-byte local, 'buffer' of large_overflow",
    "aligned_overflow": f"{STACK} 13-byte local, 'buffer' of aligned_overflow",
    "scalar_overflow": f"{STACK} 4-byte local, 'number' of scalar_overflow",
    "wide_overflow": f"{STACK} 13-byte local, 'buffer' of wide_overflow",
    "library_overflow": f"{STACK} 13-byte local, 'buffer' of library_overflow",
    "varying_overflow": f"{STACK} 13-byte local, 'buffer' of varying_overflow",
    "alloca_overflow": f"{STACK} 13-byte local, in alloca_overflow",
    "argument_overflow": f"{STACK} 40-byte local, 'record' of take_record",
    "use_after_return": f"{RETURNED} 'buffer' of leave_local",
    "varying_use_after_return": f"{RETURNED} 'buffer' of leave_varying",
    "use_after_scope": f"stack-use-after-return-or-scope: {DEAD} 'buffer' of use_after_scope",
    "use_after_longjmp": f"{RETURNED} 'buffer' of jump_out",
    "overflow_after_longjmp": BUFFER,
    "overflow_in_handler": BUFFER,
    "overflow_on_signal_stack": BUFFER,
    "use_after_leaving_signal_stack": f"{RETURNED} 'buffer' of jump_out",
    "use_of_interrupted_frame": f"{RETURNED} 'interrupted' of in_handler",
    "overflow_in_thread": BUFFER,
    "overflow_on_given_stack": BUFFER,
    "overflow_on_local_stack": BUFFER,
    "use_after_longjmp_in_thread": f"{RETURNED} 'buffer' of jump_out",
    "overflow_from_another_thread": f"{STACK} 13-byte local, 'buffer' of overflow_from_another",
    "overflow_in_child": f"{STACK} 13-byte local, 'shared' of in_child",
    "use_after_return_in_child": f"{RETURNED} 'buffer' of leave_local",
    "global_overflow": f"{GLOBAL} 13-byte global, 'zeros'",
    "global_overflow_in_child": f"{GLOBAL} 13-byte global, 'zeros'",
    "global_underflow": "global-buffer-underflow: the write is 1 byte before a 13-byte global",
    "far_global_overflow": "global-buffer-overflow: the write is 200 bytes after a 13-byte global",
    "large_global_overflow": f"{GLOBAL} 100000-byte global, 'large_zeros'",
    "global_overflow_by_pages": "global-buffer-overflow: the write is",
    "global_scalar_overflow": f"{GLOBAL} 4-byte global, 'scalar'",
    "static_overflow": f"{GLOBAL} 13-byte global, 'kept'",
    "constant_overflow": f"{CONSTANT} 13-byte global, 'constant'",
    "relocated_overflow": f"{CONSTANT} 16-byte global, 'pointers'",
    "literal_overflow": f"{CONSTANT} 8-byte literal",
}
CXX_CASES = {
    "use_after_throw": "stack-use-after-return: the write is 0 bytes inside a dead 13-byte local",
    "overflow_after_many_throws": f"{STACK} 13-byte local, 'array'",
    "overflow_in_destructor": f"{STACK} 13-byte local, 'guard' of throwPastGuard",
    "member_overflow": f"{GLOBAL} 13-byte global, 'shared'",
    "inline_static_overflow": f"{GLOBAL} 13-byte global, 'once'",
}
# A stock CPU notices these when the local ends, by its canary.
WRITES = ("overflow", "scalar_overflow", "library_overflow", "overflow_on_signal_stack")
# Without the bounds, these two reach a canary or an unmapped page only by chance.
QUIET_WITHOUT_BOUNDS = [
    case
    for case in CASES
    if " read " in CASES[case] or case in ("global_overflow", "static_overflow")
]


def put(guest, program):
    guest.put(program, program.name)
    return lambda case, twin: guest.run(f"exec ./{program.name} {case} {twin}")


def check_legal(run, case):
    result = run(case, "legal")
    assert (result.status, result.output, result.errors) == (0, "finished\n", ""), (case, result)


def without_doubt(text):
    """Whether a frame is known to have gone depends on what the optimizer inlined."""
    return text.replace("-or-scope", "")


def check_caught(run, case, report):
    result = run(case, "buggy")
    assert (result.status, result.output) == (SEGMENTATION_FAULT, ""), (case, result)
    pattern = rf"\w+\[\d+\]: {re.escape(without_doubt(report))}.*\n    #0 "
    assert re.match(pattern, without_doubt(result.errors)), (case, result)
    assert not re.search("0x[0-9a-f]{9}", result.errors), result


@pytest.mark.parametrize("options", ["-O0", "-O2", "-O2 --asr", "-O2 -flto", "-O1 -no-pie"])
def test_c(checked, built, options):
    run = put(checked, built("buffer_errors.c", "-g", *options.split()))
    for case, report in CASES.items():
        check_legal(run, case)
        check_caught(run, case, report)
    check_legal(run, "system_call_overflow")
    assert run("system_call_overflow", "buggy").status == errno.EFAULT


@pytest.mark.parametrize("options", ["-O0", "-O2", "-O2 --asr"])
def test_cxx(checked, built, options):
    run = put(checked, built("exceptions.cpp", "-g", *options.split()))
    for case, report in CXX_CASES.items():
        check_legal(run, case)
        check_caught(run, case, report)


def test_a_report_needs_no_debugging_information(checked, built):
    run = put(checked, built("buffer_errors.c", "-O2", "-s"))
    for case in ("overflow", "global_overflow"):
        check_caught(run, case, CASES[case])


def test_a_frame_below_the_stack_pointer_has_surely_returned(checked, built):
    run = put(checked, built("buffer_errors.c", "-g", "-O2"))
    assert ": stack-use-after-return: " in run("use_after_return", "buggy").errors
    assert ": stack-use-after-return-or-scope: " in run("use_after_scope", "buggy").errors


@pytest.mark.parametrize("options", ["-O2", "-O2 --asr"])
def test_without_the_bounds_they_go_unnoticed(checked, built, options):
    run = put(checked, built("buffer_errors.c", "--bounds", "heap", *options.split()))
    for case in QUIET_WITHOUT_BOUNDS:
        assert run(case, "buggy").output == "finished\n", case


def test_the_same_binary_runs_on_a_stock_cpu(stock, built):
    run = put(stock, built("buffer_errors.c", "-g", "-O2"))
    for case in CASES:
        check_legal(run, case)
    for case in WRITES:
        result = run(case, "buggy")
        assert result.status == ABORTED and "stack smashing detected" in result.errors, (
            case,
            result,
        )
    check_caught(run, "global_overflow_by_pages", CASES["global_overflow_by_pages"])
    assert run("use_after_return", "buggy").output == "finished\n"


def test_an_unknown_kind_of_bounds_is_refused(riffle):
    result = riffle("cc", "--bounds", "stack", "--version")
    assert result.status == 2 and "--bounds stack: expected all or heap" in result.errors
