"""A program may define any function of the C library itself."""

import pytest

from libc.declarations import declared

KINDS = ["-pie", "--asr"]

OWN_ALLOCATOR = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Alignas(16) char arena[1 << 18];
static char *top = arena;
static volatile int frees;

void *malloc(size_t size)
{
    char *object = top + 16;
    memcpy(top, &size, sizeof size);
    top = object + (size + 15) / 16 * 16;
    return object;
}
void *calloc(size_t count, size_t size) { return malloc(count * size); }
void free(void *object) { frees += object != NULL; }
void *realloc(void *object, size_t size)
{
    size_t old = object ? ((size_t *)object)[-2] : 0;
    return memcpy(malloc(size), object, old < size ? old : size);
}

static int is_ours(void *object) { return (size_t)((char *)object - arena) < sizeof arena; }

int main(void)
{
    char *printed, *line = NULL;
    asprintf(&printed, "%d\n", 42);
    FILE *stream = fmemopen(printed, 3, "r");
    getline(&line, &(size_t){0}, stream);
    fclose(stream);
    printf("%d %d %d %d %d %s", is_ours(printed), is_ours(line), is_ours(strdup("copy")),
           is_ours(reallocarray(NULL, 2, 3)), frees > 0, line);
}
"""
# The library has each of these in one object with a function that the program takes from it.
SOME_OF_EACH_PART = r"""
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

double log10(double x) { return 1; }
float strtof(const char *text, char **end) { return 2; }
ssize_t pread(int descriptor, void *bytes, size_t size, off_t offset) { return 3; }
size_t wcsftime(wchar_t *text, size_t size, const wchar_t *format, const struct tm *date)
{
    return 4;
}

int main(void)
{
    char year[8];
    strftime(year, sizeof year, "%Y", &(struct tm){.tm_year = 99});
    printf("%g %g %zd %zu ", log10(5), strtof("", NULL), pread(0, year, 0, 0),
           wcsftime(NULL, 0, NULL, NULL));
    printf("%g %g %zd %s\n", log2(8), strtod("2.5", NULL), read(0, year, 0), year);
}
"""


@pytest.fixture
def output_of(riffle, guest, tmp_path):
    def run(source, kind):
        (tmp_path / "own.c").write_text(source)
        result = riffle("cc", "-O2", "-fno-builtin", "-D_GNU_SOURCE", kind, "own.c", "-o", "own")
        assert (result.status, result.errors) == (0, "")
        guest.put(tmp_path / "own", "own")
        return guest.check("./own")

    return run


@pytest.mark.parametrize("kind", KINDS)
def test_the_library_uses_the_programs_allocator(output_of, kind):
    assert output_of(OWN_ALLOCATOR, kind) == "1 1 1 1 1 42\n"


@pytest.mark.parametrize("kind", KINDS)
def test_the_programs_function_wins_and_its_neighbours_stay(output_of, kind):
    assert output_of(SOME_OF_EACH_PART, kind) == "1 2 3 4 3 2.5 0 1999\n"


@pytest.mark.parametrize("half", [0, 1])
def test_no_name_clashes(riffle, tmp_path, half):
    """The program defines every other name, and takes the rest from the library."""
    names = sorted(it for it in declared("-D_GNU_SOURCE") if not it.startswith("__"))
    own = "".join(f"void {name}(void) {{}}\n" for name in names[half::2])
    (tmp_path / "own.c").write_text(own + "int main(void) { return 0; }\n")
    (tmp_path / "roots").write_text("\n".join(f"-Wl,--undefined={name}" for name in names))
    result = riffle("cc", "-w", "-fno-builtin", "own.c", "@roots")
    assert (result.status, result.errors) == (0, "")
