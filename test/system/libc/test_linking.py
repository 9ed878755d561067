"""What a program may ask of the linker and the loader, whether it is linked or placed."""

import subprocess

import pytest

KINDS = ["-pie", "-no-pie", "--asr"]
RUNS = 20

FIRST_ROWS = """
struct row { long number; const char *name; };
#define ROW(name, number) \\
    __attribute__((section("rows"), used)) static const struct row name = {number, #name}
ROW(one, 1);
ROW(two, 2);
"""
TABLE = r"""
#include <stdio.h>
extern const struct row __start_rows[] __attribute__((weak)), __stop_rows[] __attribute__((weak));
extern const char __start_absent[] __attribute__((weak));
int main(void)
{
    for (const struct row *row = __start_rows; row != __stop_rows; row++) {
        printf("%s=%ld\n", row->name, row->number);
    }
    return __start_absent != NULL;
}
"""
# Long runs of pointers, with gaps, need every form of a packed relocation.
POINTERS = r"""
#include <stdio.h>
static char target[4];
char *dense[200] = {[0 ... 199] = target + 1};
struct { char *pointer; long gap[6]; } sparse[40] = {[0 ... 39] = {target + 2, {5}}};
struct { char *pointer; long gap[99]; } far[3] = {[0 ... 2] = {target + 3, {6}}};
int main(void)
{
    int right = 0;
    for (int i = 0; i < 200; i++) {
        right += dense[i] == target + 1;
        right += i < 40 && sparse[i].pointer == target + 2 && sparse[i].gap[0] == 5;
        right += i < 3 && far[i].pointer == target + 3 && far[i].gap[0] == 6;
    }
    printf("%d\n", right);
}
"""
ALIGNED = """
_Alignas(8192) char zeros[10];
_Alignas(65536) const char constant[10] = "constant";
const char *volatile pointers[] = {zeros, constant};
int main(void) { return (long)pointers[0] % 8192 != 0 || (long)pointers[1] % 65536 != 0; }
"""
MASKED = """
#include <stdint.h>
#include <stdlib.h>
struct quarter { long first, second, third, fourth; };
int main(void)
{
    struct quarter *whole = aligned_alloc(256, 256);
    uintptr_t last = (uintptr_t)&whole[3];
    return (struct quarter *)(last & ~(4 * sizeof(struct quarter) - 1)) != whole;
}
"""
FOR_A_SHARED_LIBRARY = """
_Thread_local long global_dynamic = 4;
__attribute__((tls_model("initial-exec"))) _Thread_local long initial_exec = 5;
static _Thread_local volatile long local_dynamic = 6, neighbour;
long take(int which) { return which == 0 ? global_dynamic++ : initial_exec++; }
long take_local(void) { return local_dynamic++ + neighbour++; }
"""
THREAD_LOCAL = r"""
#include <pthread.h>
#include <stdio.h>
struct triple { int first; const char *second; long third; };
static _Thread_local struct triple triple = {1, "two", 3};
_Alignas(8192) _Thread_local char zeros[100000];
extern _Thread_local long global_dynamic;
long take(int which), take_local(void);
static void *show_and_change(void *unused)
{
    char *volatile start = zeros;
    printf("%d %s %ld %ld %ld %ld %ld\n", triple.first++, triple.second++, triple.third++, take(0),
           take(1), take_local(), (long)start % 8192 + start[99999]++ + global_dynamic - 5);
    return unused;
}
int main(void)
{
    pthread_t thread;
    show_and_change(NULL);
    if (pthread_create(&thread, NULL, show_and_change, NULL) || pthread_join(thread, NULL)) {
        return 1;
    }
    printf("%ld\n", (long)&global_dynamic - (long)zeros);
}
"""


@pytest.fixture
def cc(riffle, tmp_path):
    def run(source, *options, output="program", warns=False):
        (tmp_path / "source.c").write_text(source)
        result = riffle("cc", "-O2", "source.c", *options, "-o", output)
        assert (result.status, bool(result.errors)) == (0, warns), result
        return tmp_path / output

    return run


@pytest.mark.parametrize("kind", KINDS)
def test_a_table_is_gathered_from_the_sections_of_its_name(cc, guest, kind):
    other_rows = FIRST_ROWS.replace("one, 1", "six, 6").replace("two, 2", "ten, 10")
    other = cc(other_rows, "-c", output="other.o")
    guest.put(cc(FIRST_ROWS + TABLE, kind, other), "program")
    assert sorted(guest.check("./program").split()) == ["one=1", "six=6", "ten=10", "two=2"]


def test_packed_relocations(cc, guest):
    program = cc(POINTERS, "-Wl,-z,pack-relative-relocs")
    assert "(RELR)" in subprocess.check_output(["llvm-readelf-19", "-d", program], text=True)
    guest.put(program, "program")
    assert guest.check("./program") == "243\n"


@pytest.mark.parametrize("kind", KINDS)
def test_an_alignment_over_a_page(cc, guest, kind):
    guest.put(cc(ALIGNED, kind), "program")
    guest.check(" && ".join(["./program"] * 10))


def test_a_struct_whose_size_makes_a_mask_keeps_it(cc, guest):
    guest.put(cc(MASKED, "--asr-structs"), "program")
    guest.check("./program")


def test_the_habitual_options_for_threads_are_accepted(cc):
    cc("int main(void) { return 0; }", "-pthread", "-lpthread", "-lrt")


@pytest.mark.parametrize("kind", [*KINDS, "--asr-structs"])
def test_thread_local_variables_of_each_model(cc, guest, kind):
    """The other object was compiled for a shared library."""
    shared = ("-fPIC", "-ftls-model=global-dynamic", "-c")
    other = cc(FOR_A_SHARED_LIBRARY, *shared, output="other.o")
    guest.put(cc(THREAD_LOCAL, kind, other, warns=kind == "--asr-structs"), "program")
    lines = guest.check("./program;" * RUNS).splitlines()
    assert set(lines[0::3]) == set(lines[1::3]) == {"1 two 3 4 5 6 0"}
    assert (len(set(lines[2::3])) > 1) == kind.startswith("--asr")
