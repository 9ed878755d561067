/* exec: what it passes on, what it refuses, and scripts. */
#include "probe.h"

#include <elf.h>

#define PROGRAM     "./program"
#define SCRIPT      "./script"
#define LARGE_BYTES 100000

static uint8_t *image;
static size_t image_size;

static void read_own_image(void)
{
    struct stat status;
    int file = open(self, O_RDONLY);
    CHECK(fstat(file, &status) == 0);
    image_size = (size_t)status.st_size;
    image = malloc(image_size);
    CHECK(read(file, image, image_size) == status.st_size && close(file) == 0);
}

static void write_file(const char *path, const void *bytes, size_t size, mode_t mode)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    CHECK(write(file, bytes, size) == (ssize_t)size && fchmod(file, mode) == 0 && close(file) == 0);
}

static void write_script(const char *line, mode_t mode)
{
    char text[1024];
    write_file(SCRIPT, text, (size_t)snprintf(text, sizeof text, line, self), mode);
}

/* What the command prints. It must succeed. */
static char *output_of(char *const arguments[], char *const environment[])
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        CHECK(execve(arguments[0], arguments, environment) == 0);
    }
    close(ends[1]);
    char *text = calloc(2, LARGE_BYTES);
    size_t size = 0;
    for (ssize_t got; (got = read(ends[0], text + size, 2 * LARGE_BYTES - 1 - size)) > 0;) {
        size += (size_t)got;
    }
    CHECK(exits_with(child, 0) && close(ends[0]) == 0);
    return text;
}

#define OUTPUT(...)           output_of((char *[]){__VA_ARGS__, NULL}, environ)
#define PRINTS(expected, ...) CHECK_STRING(OUTPUT(__VA_ARGS__), expected)
#define REFUSED(path, error)  CHECK_FAILS(execl(path, path, PROBE, "exit", "99", NULL), error)

TEST(exec_passes_arguments_and_environment)
{
    PRINTS("[a b][][c]", self, PROBE, "a b", "", "c");
    char *arguments[] = {self, PROBE, "environment", NULL};
    CHECK(strcmp(output_of(arguments, (char *[]){"A=1", "B=", NULL}), "[A=1][B=]") == 0);
    CHECK(strcmp(output_of(arguments, NULL), "") == 0);
}

TEST(exec_takes_large_arguments_up_to_a_limit)
{
    static char large[LARGE_BYTES + 1];
    memset(large, 'x', LARGE_BYTES);
    CHECK(strlen(OUTPUT(self, PROBE, large)) == LARGE_BYTES + 2);
    char *arguments[100] = {self};
    for (int index = 1; index < 99; index++) {
        arguments[index] = large;
    }
    CHECK_FAILS(execv(self, arguments), E2BIG);
}

static void exec_with_signals_set_up(void)
{
    handle(SIGUSR1, count_call, 0);
    handle(SIGINT, SIG_IGN, 0);
    block(SIGUSR2);
    raise(SIGUSR2);
    alarm(1000);
    CHECK(execl(self, self, PROBE, "signals", NULL) == 0);
}

TEST(exec_resets_handlers_and_keeps_the_rest)
{
    CHECK(exits_with(spawn(exec_with_signals_set_up), 0));
}

TEST(a_failed_exec_changes_nothing)
{
    int file = open(self, O_RDONLY | O_CLOEXEC);
    handle(SIGUSR1, count_call, 0);
    REFUSED("/no/such/file", ENOENT);
    REFUSED("", ENOENT);
    REFUSED("/tmp", EACCES);
    write_file(PROGRAM, "text\n", 5, 0644);
    REFUSED(PROGRAM, EACCES);
    write_file(PROGRAM, "text\n", 5, 0755);
    REFUSED(PROGRAM, ENOEXEC);
    write_file(PROGRAM, "", 0, 0755);
    REFUSED(PROGRAM, ENOEXEC);
    CHECK(close(file) == 0 && raise(SIGUSR1) == 0 && calls == 1);
}

TEST(exec_sees_a_file_that_has_changed)
{
    read_own_image();
    write_file(PROGRAM, image, image_size, 0755);
    PRINTS("[one]", PROGRAM, PROBE, "one");
    for (uint8_t *format; (format = memmem(image, image_size, "[%s]", sizeof "[%s]")) != NULL;) {
        *format = '<';
    }
    int file = open(PROGRAM, O_WRONLY);
    CHECK(write(file, image, image_size) == (ssize_t)image_size && close(file) == 0);
    PRINTS("<two]", PROGRAM, PROBE, "two");
}

TEST(scripts_run_their_interpreter)
{
    write_script("#! %s\t--probe \nignored\n", 0755);
    PRINTS("[" SCRIPT "][a]", SCRIPT, "a");
    write_file(PROGRAM, "#!" SCRIPT " x  y", strlen("#!" SCRIPT " x  y"), 0755);
    PRINTS("[" SCRIPT "][x  y][" PROGRAM "][a]", PROGRAM, "a");
    write_script("#!" SCRIPT "\n", 0755);
    REFUSED(SCRIPT, ELOOP);
    write_script("#!/no/such/file\n", 0755);
    REFUSED(SCRIPT, ENOENT);
    write_script("#! \n", 0755);
    REFUSED(SCRIPT, ENOEXEC);
}

TEST(set_id_bits_count_on_programs_but_not_on_scripts)
{
    read_own_image();
    write_file(PROGRAM, image, image_size, 0755);
    CHECK(chown(PROGRAM, BOB, 77) == 0 && chmod(PROGRAM, 06755) == 0);
    write_script("#!%s --probe\n", 04755);
    CHECK(rename(SCRIPT, "ids") == 0);
    CHECK(setresuid(ALICE, ALICE, 0) == 0);
    PRINTS("1001 1002 1002 77", PROGRAM, PROBE, "ids");
    PRINTS("1001 1001 1001 0", "ids"); /* the script's name is the probe's argument */
    CHECK(seteuid(0) == 0 && chmod(PROGRAM, 0755) == 0 && seteuid(ALICE) == 0);
    PRINTS("1001 1001 1001 0", PROGRAM, PROBE, "ids");
}

TEST(code_and_stack_move_with_each_exec)
{
    char *first = OUTPUT(self, PROBE, "addresses");
    char *second = OUTPUT(self, PROBE, "addresses");
    CHECK(strtoul(first, &first, 16) != strtoul(second, &second, 16));
    CHECK(strtoul(first, NULL, 16) != strtoul(second, NULL, 16));
}

static void use_two_megabytes(void)
{
    execl(self, self, PROBE, "stack", "2097152", NULL);
    abort();
}

TEST(the_stack_limit_holds_after_exec)
{
    CHECK(exits_with(spawn(use_two_megabytes), 0));
    CHECK(setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20}) == 0);
    CHECK(dies_of(spawn(use_two_megabytes), SIGSEGV));
}

#ifdef __riffle__
static Elf64_Phdr *code_header(void)
{
    Elf64_Phdr *header = (Elf64_Phdr *)(image + ((Elf64_Ehdr *)image)->e_phoff);
    while (header->p_type != PT_LOAD || !(header->p_flags & PF_X)) {
        header++;
    }
    return header;
}

#define REFUSED_WITH(field, value)                                                                 \
    do {                                                                                           \
        __typeof__(field) original = (field);                                                      \
        (field) = (value);                                                                         \
        write_file(PROGRAM, image, image_size, 0755);                                              \
        REFUSED(PROGRAM, ENOEXEC);                                                                 \
        (field) = original;                                                                        \
    } while (0)

/* Linux finds most of these only when it is too late to return. */
TEST(damaged_programs_are_refused)
{
    read_own_image();
    Elf64_Ehdr *header = (Elf64_Ehdr *)image;
    Elf64_Phdr *code = code_header();
    REFUSED_WITH(header->e_machine, EM_AARCH64);
    REFUSED_WITH(header->e_type, ET_REL);
    REFUSED_WITH(header->e_phoff, UINT64_MAX - 8);
    REFUSED_WITH(header->e_entry, 0);
    REFUSED_WITH(code->p_flags, PF_R | PF_W | PF_X);
    REFUSED_WITH(code->p_memsz, UINT64_MAX);
    write_file(PROGRAM, image, code->p_offset + 1, 0755);
    REFUSED(PROGRAM, ENOEXEC);
}
#endif
