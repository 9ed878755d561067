/* What a program can learn about the system, and what it is told is absent. */
#include "test/check.h"

#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

TEST(users_are_found_by_name_and_by_id)
{
    const struct passwd *shared = getpwuid(0);
    CHECK(shared != NULL);
    CHECK_STRING(shared->pw_dir, "/root");
    errno = 0;
    CHECK(getpwnam("no such user") == NULL && errno == 0);

    struct passwd user;
    struct passwd *found = NULL;
    char memory[256];
    CHECK_EQUAL(getpwnam_r("user", &user, memory, 4, &found), ERANGE);
    CHECK(found == NULL);
    CHECK_EQUAL(getpwnam_r("user", &user, memory, sizeof memory, &found), 0);
    CHECK(found == &user);
    CHECK_EQUAL(user.pw_uid, 1000);
}

static void restore_groups(void)
{
    (void)rename("group", "/etc/group");
}

TEST(groups_list_their_members_and_damaged_lines_are_skipped)
{
    CHECK_EQUAL(system("cp -p /etc/group group"), 0);
    CHECK_EQUAL(atexit(restore_groups), 0);
    CHECK_EQUAL(system("printf 'empty:x::user\\nshort:x:7\\nlab:x:500:ada,user\\n' >>/etc/group"),
                0);
    CHECK(getgrnam("empty") == NULL && getgrnam("short") == NULL);

    const struct group *memberless = getgrgid(0);
    CHECK(memberless != NULL && memberless->gr_mem[0] == NULL);

    const struct group *lab = getgrgid(500);
    CHECK(lab != NULL);
    CHECK_STRING(lab->gr_mem[0], "ada");
    CHECK_STRING(lab->gr_mem[1], "user");
    CHECK(lab->gr_mem[2] == NULL);

    gid_t groups[NGROUPS_MAX];
    CHECK_EQUAL(initgroups("ada", 9), 0);
    CHECK_EQUAL(getgroups(NGROUPS_MAX, groups), 2);
    CHECK(groups[0] == 9 && groups[1] == 500);
}

TEST(putenv_keeps_the_callers_string)
{
    static char setting[] = "COLOUR=red";
    CHECK_EQUAL(putenv(setting), 0);
    setting[strlen("COLOUR=")] = 'b';
    CHECK_STRING(getenv("COLOUR"), "bed");
    CHECK_FAILS(setenv("A=B", "", 1), EINVAL);
    CHECK_EQUAL(clearenv(), 0);
    CHECK(getenv("PATH") == NULL);
    CHECK_EQUAL(setenv("SUM", "=1", 0), 0);
    CHECK_STRING(environ[0], "SUM==1");
}

TEST(realpath_resolves_links_and_dots)
{
    char path[PATH_MAX];
    CHECK_EQUAL(symlink("/etc/../bin", "link"), 0);
    CHECK_STRING(realpath("./link//sh", path), "/bin/dash");
    CHECK_EQUAL(symlink("loop", "loop"), 0);
    CHECK(realpath("loop", path) == NULL && errno == ELOOP);
}

TEST(temporary_names_are_fresh_and_private)
{
    char first[] = "XXXXXX.c";
    char second[] = "XXXXXX";
    char bad[] = "XXXXX";
    struct stat status;
    CHECK_EQUAL(fstat(mkstemps(first, 2), &status), 0);
    CHECK_EQUAL(status.st_mode, S_IFREG | S_IRUSR | S_IWUSR);
    CHECK(mkdtemp(second) == second && strncmp(first, second, strlen(second)) != 0);
    CHECK_FAILS(mkstemp(bad), EINVAL);
    CHECK(remove(first) == 0 && remove(second) == 0);
    CHECK_FAILS(remove(second), ENOENT);
}

TEST(a_stream_seeks_and_reads_back_what_it_wrote)
{
    enum {
        LINES = 5000,
        LINE_SIZE = 6
    };
    FILE *file = tmpfile();
    CHECK(file != NULL);
    for (int number = 0; number < LINES; number++) {
        CHECK_EQUAL(fprintf(file, "%05d\n", number), LINE_SIZE);
    }
    for (long number = LINES - 1; number >= 0; number -= 37) {
        char line[LINE_SIZE + 1];
        CHECK_EQUAL(fseek(file, number * LINE_SIZE, SEEK_SET), 0);
        CHECK(fgets(line, sizeof line, file) != NULL);
        CHECK_EQUAL(strtol(line, NULL, 10), number);
    }
    CHECK_EQUAL(fclose(file), 0);
}

TEST(random_bytes_fill_the_whole_buffer)
{
    static const char zeros[16];
    char bytes[1000] = {0};
    CHECK_EQUAL(getrandom(bytes, sizeof bytes, 0), sizeof bytes);
    CHECK(memmem(bytes, sizeof bytes, zeros, sizeof zeros) == NULL);
    CHECK_FAILS(getentropy(bytes, 257), EIO);
    CHECK_FAILS(getentropy(NULL, 1), EFAULT);
}

TEST(the_system_describes_itself)
{
    struct utsname names;
    CHECK_EQUAL(uname(&names), 0);
    CHECK_STRING(names.sysname, "Riffle");
    CHECK_STRING(getprogname(), "test_libc_system");
    CHECK_EQUAL(sysconf(_SC_PAGESIZE), 4096);
    CHECK(sysconf(_SC_AVPHYS_PAGES) < sysconf(_SC_PHYS_PAGES));
    CHECK_EQUAL(pathconf("/", _PC_NAME_MAX), 255);
    CHECK_FAILS(pathconf("missing", _PC_NAME_MAX), ENOENT);
    CHECK_FAILS(sysconf(-1), EINVAL);
}

TEST(errors_and_signals_have_their_usual_names)
{
    CHECK_STRING(strerror(EPERM), "Operation not permitted");
    CHECK_STRING(strsignal(SIGABRT), "Aborted");
    CHECK_STRING(strsignal(SIGTTOU), "Stopped (tty output)");
}
