/* What the tests and the fuzzer share: checks, a folder to work in, and e2fsprogs. */
#include "harness.h"

#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/riffle-ext2-XXXXXX";

void check_equal(const char *file, int line, const char *text, int64_t actual, int64_t expected)
{
    if (actual != expected) {
        printf("%s:%d: %s is %ld, not %ld\nfiles are in %s; the log was:\n%s", file, line, text,
               actual, expected, folder, machine.log);
        fflush(stdout);
        abort(); /* so that a fuzzer saves its input */
    }
}

void random_fill(void *bytes, size_t size)
{
    uint64_t state = random_below(UINT64_MAX) | 1;
    for (size_t i = 0; i < size; i += sizeof state) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        memcpy((uint8_t *)bytes + i, &state, size - i < sizeof state ? size - i : sizeof state);
    }
}

int shell(const char *format, ...)
{
    char command[KIB] = "PATH=$PATH:/usr/sbin:/sbin; exec >output 2>&1; ";
    size_t used = strlen(command);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command + used, sizeof command - used, format, arguments);
    va_end(arguments);
    int status = system(command);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

bool output_has(const char *text)
{
    static char output[MIB];
    FILE *file = fopen("output", "r");
    CHECK(file);
    output[fread(output, 1, sizeof output - 1, file)] = '\0';
    fclose(file);
    return strstr(output, text);
}

/* The order of a listing depends on the hash seed, which a replayed run must therefore share. */
void make_image(const char *options, const char *size)
{
    CHECK_EQUAL(shell("rm -f " IMAGE "; mke2fs -qF -E hash_seed=%08lx-1111-2222-3333-444444444444 "
                      "%s " IMAGE " %s",
                      random_below(UINT32_MAX), options, size),
                0);
}

void debugfs(const char *commands)
{
    CHECK_EQUAL(shell("echo '%s' | sed 's/; /\\n/g' | debugfs -w -f - " IMAGE, commands), 0);
}

/* e2fsck's status is zero for some faults, such as wrong totals, but it always asks about them. */
bool is_consistent(const char *image)
{
    return shell("e2fsck -fn %s", image) == 0 && !output_has("? no") && !output_has("skipping");
}

void enter_own_folder(void)
{
    CHECK(mkdtemp(folder) && chdir(folder) == 0);
}

void remove_own_folder(void)
{
    CHECK(chdir(folder) == 0 && shell("rm -r %s", folder) == 0);
}
