"""`riffle run` turns a report's frames into functions and lines, and changes nothing else."""

import re

from riffle.elf import build_id
from riffle.guest.backtrace import Annotator
from riffle.paths import BUILD

SOURCE = """\
#include <stdlib.h>
#include <string.h>
static char *copy(const char *text)
{
    return strcpy(malloc(strlen(text)), text);
}
int main(int count, char **arguments)
{
    return *copy(arguments[count - 1]);
}
"""


def test_a_users_program_gets_functions_and_lines(riffle, tmp_path):
    (tmp_path / "bug.c").write_text(SOURCE)
    assert riffle("cc", "-g", "bug.c", "-o", "bug").status == 0
    result = riffle("run", "--machine", "riffle", "--put", "bug:/root/bug", "--exec", "./bug hello")
    assert result.status == 139
    assert "heap-buffer-overflow: the write is 0 bytes after a 5-byte object" in result.errors
    assert re.search(r"#\d \S+ in copy bug.c:5\n +#\d \S+ in main bug.c:9\n", result.errors), result


def test_only_frames_change_however_the_stream_is_cut(tmp_path):
    program = BUILD / "programs" / "heap_errors"
    entry = int.from_bytes(program.read_bytes()[24:32], "little")
    frame = f"    #0 ({build_id(program)}+{entry:#x})".encode()
    others = bytes(range(256)) + frame + b"\n" + frame + b" \n    #1 (abcd+0x10)\n" + b"x" * 500
    stream = others + b"\n" + frame + b"\n" + frame
    for size in (1, 7, len(stream)):
        annotator = Annotator([tmp_path])
        output = b"".join(annotator(stream[at : at + size]) for at in range(0, len(stream), size))
        assert re.subn(rb" in _start[^\n]*", b"", output) == (stream, 1)


def test_the_hosts_name_replaces_the_guests_however_the_stream_is_cut(tmp_path):
    program = BUILD / "programs" / "heap_errors"
    entry = int.from_bytes(program.read_bytes()[24:32], "little")
    frame = f"    #0 ({build_id(program)}+{entry:#x}) in ".encode()
    stream = frame + b"guessed" * 50 + b"\r\n    #1 (abcd+0x10) in kept\n"
    for size in (1, 7, len(stream)):
        annotator = Annotator([tmp_path])
        output = b"".join(annotator(stream[at : at + size]) for at in range(0, len(stream), size))
        assert re.fullmatch(re.escape(frame) + rb"_start[^\r]*\r\n.* in kept\n", output), output
