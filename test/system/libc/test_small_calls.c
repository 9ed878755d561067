/* The small calls that packages ask for. */
#include <crypt.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <netinet/in.h>
#include <setjmp.h>
#include <shadow.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

#include "test/check.h"

#define MOST_FRAMES 16
#define NOBODY      65534

TEST(dlopen_fails_with_one_message)
{
    CHECK(dlerror() == NULL);
    CHECK(dlopen("libplugin.so", RTLD_NOW) == NULL);
    const char *message = dlerror();
    CHECK(message != NULL && strstr(message, "libplugin.so") && strstr(message, "dynamic linking"));
    CHECK(dlerror() == NULL);
    CHECK(dlsym(RTLD_DEFAULT, "printf") == NULL && dlerror() != NULL);
}

TEST(getauxval_agrees_with_the_other_calls)
{
    CHECK(getauxval(AT_PAGESZ) == (unsigned long)getpagesize());
    CHECK(getauxval(AT_CLKTCK) == (unsigned long)sysconf(_SC_CLK_TCK));
    CHECK(seteuid(NOBODY) == 0 && getauxval(AT_EUID) == NOBODY && getauxval(AT_UID) == 0);
    CHECK(strcmp((const char *)getauxval(AT_PLATFORM), "x86_64") == 0);
    CHECK(((const Elf64_Phdr *)getauxval(AT_PHDR))->p_type == PT_PHDR);
    const uint64_t *random = (const uint64_t *)getauxval(AT_RANDOM);
    CHECK(random[0] != random[1]);
    errno = 0;
    CHECK(getauxval(AT_SYSINFO_EHDR) == 0 && errno == ENOENT);
}

static void *frames[MOST_FRAMES];
static volatile int frame_count;

__attribute__((noinline)) static void *take_backtrace(void)
{
    frame_count = backtrace(frames, MOST_FRAMES);
    return __builtin_return_address(0);
}

TEST(backtrace_lists_the_callers)
{
    void *here = take_backtrace();
    CHECK(frame_count >= 3 && frame_count < MOST_FRAMES && frames[1] == here);
    char **lines = backtrace_symbols(frames, frame_count);
    CHECK(lines != NULL && strncmp(lines[1], "    #1 (", strlen("    #1 (")) == 0);
    free((void *)lines);
    CHECK(backtrace(frames, 1) == 1);
}

static void *volatile crash_caller;
static int *volatile nowhere;
static sigjmp_buf after_crash;

static void on_crash(int)
{
    take_backtrace();
    siglongjmp(after_crash, 1);
}

__attribute__((noinline)) static void store_nowhere(void)
{
    *nowhere = 1;
}

__attribute__((noinline)) static void crash(void)
{
    crash_caller = __builtin_return_address(0);
    store_nowhere();
    crash_caller = NULL; /* so that the call above is not its last act */
}

TEST(backtrace_leads_out_of_a_handler_on_its_own_stack)
{
    static char room[SIGSTKSZ];
    CHECK(sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL) == 0);
    const struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
    CHECK(sigaction(SIGSEGV, &action, NULL) == 0);
    if (sigsetjmp(after_crash, 1) == 0) {
        crash();
    }
    int matches = 0;
    for (int index = 0; index < frame_count; index++) {
        matches += frames[index] == crash_caller;
    }
    CHECK_EQUAL(matches, 1);
}

static bool is_listed(const char *folder_ending)
{
    FILE *table = setmntent(MOUNTED, "r");
    CHECK(table != NULL);
    bool is_found = false;
    for (const struct mntent *it; (it = getmntent(table)) != NULL;) {
        is_found |= strstr(it->mnt_dir, folder_ending) && strcmp(it->mnt_type, "tmpfs") == 0 &&
                    hasmntopt(it, MNTOPT_RW);
    }
    endmntent(table);
    return is_found;
}

TEST(the_table_of_mounts_is_live)
{
    CHECK(mkdir("a b\\c", 0755) == 0 && !is_listed("/a b\\c"));
    CHECK(mount("none", "a b\\c", "tmpfs", 0, NULL) == 0);
    CHECK(is_listed("/a b\\c"));
    CHECK(umount("a b\\c") == 0 && !is_listed("/a b\\c"));
    CHECK(setmntent(MOUNTED, "w") == NULL && errno == EROFS);
}

TEST(vectors_with_a_position_leave_the_offset)
{
    int file = open("file", O_RDWR | O_CREAT, 0600);
    char first[] = "ab";
    char second[] = "cde";
    const struct iovec pieces[] = {{first, 2}, {second, 3}};
    CHECK(pwritev(file, pieces, 2, 1) == 5);
    CHECK(preadv(file, pieces, 2, 2) == 4 && !strcmp(first, "bc") && !strcmp(second, "dee"));
    CHECK(lseek(file, 0, SEEK_CUR) == 0);
}

TEST(closefrom_closes_those_and_no_others)
{
    const int kept = 9;
    const int far = 700;
    CHECK(dup2(0, kept) == kept && dup2(0, kept + 1) == kept + 1 && dup2(0, far) == far);
    closefrom(kept + 1);
    CHECK(fcntl(kept, F_GETFD) == 0);
    CHECK_FAILS(fcntl(kept + 1, F_GETFD), EBADF);
    CHECK_FAILS(fcntl(far, F_GETFD), EBADF);
}

TEST(the_load_rises_while_programs_compute)
{
    double before[3];
    double now[4];
    CHECK(getloadavg(now, 4) == 3 && getloadavg(before, 3) == 3);
    /* More than the average, so that the next sample must raise it. */
    for (int count = 0; count < (int)before[0] + 2; count++) {
        if (fork() == 0) {
            for (;;) {
            }
        }
    }
    do {
        sleep(1);
        CHECK(getloadavg(now, 3) == 3);
    } while (now[0] <= before[0]);
    CHECK(now[0] - before[0] < before[0] + 2);
}

TEST(the_macros_of_ipv6_tell_addresses_apart)
{
    const struct in6_addr link = {.s6_addr = {0xfe, 0x80, [15] = 1}};
    const struct in6_addr group = {.s6_addr = {0xff, 0x12, [15] = 1}};
    const struct in6_addr mapped = {.s6_addr = {[10] = 0xff, 0xff, 127, 0, 0, 1}};
    CHECK(IN6_IS_ADDR_UNSPECIFIED(&in6addr_any) && !IN6_IS_ADDR_UNSPECIFIED(&in6addr_loopback));
    CHECK(IN6_IS_ADDR_LOOPBACK(&in6addr_loopback) && !IN6_IS_ADDR_LOOPBACK(&link));
    CHECK(IN6_IS_ADDR_LINKLOCAL(&link) && !IN6_IS_ADDR_SITELOCAL(&link));
    CHECK(IN6_IS_ADDR_MULTICAST(&group) && !IN6_IS_ADDR_MULTICAST(&link));
    CHECK(IN6_IS_ADDR_MC_LINKLOCAL(&group) && !IN6_IS_ADDR_MC_GLOBAL(&group));
    CHECK(IN6_IS_ADDR_V4MAPPED(&mapped) && !IN6_IS_ADDR_V4COMPAT(&mapped));
    CHECK(IN6_ARE_ADDR_EQUAL(&link, &link) && !IN6_ARE_ADDR_EQUAL(&link, &group));
}

TEST(a_shadow_entry_checks_a_password)
{
    CHECK(mkdir("etc", 0755) == 0 && chroot(".") == 0);
    CHECK(getspnam("ada") == NULL);
    FILE *file = fopen("/etc/shadow", "w");
    CHECK(file != NULL);
    CHECK(fprintf(file, "adam:*\r\nada:%s:19000::90\r\n", crypt("secret", "$6$salt")) > 0);
    CHECK(fclose(file) == 0);
    const struct spwd *entry = getspnam("ada");
    CHECK(entry != NULL && strcmp(crypt("secret", entry->sp_pwdp), entry->sp_pwdp) == 0);
    CHECK(entry->sp_lstchg == 19000 && entry->sp_min == -1 && entry->sp_max == 90);
    CHECK(entry->sp_expire == -1);
    struct spwd own;
    struct spwd *result = &own;
    char little[8];
    CHECK(getspnam_r("ada", &own, little, sizeof little, &result) == ERANGE && result == NULL);
}

TEST(a_logout_replaces_the_record_of_its_login)
{
    struct utmpx ada = {
        .ut_type = USER_PROCESS, .ut_id = "1", .ut_line = "pts/1", .ut_user = "ada"};
    const struct utmpx bob = {
        .ut_type = USER_PROCESS, .ut_id = "2", .ut_line = "pts/2", .ut_user = "bob"};
    CHECK(utmpxname("utmp") == 0 && pututxline(&ada) == NULL && errno == ENOENT);
    CHECK(creat("utmp", 0600) >= 0 && pututxline(&ada) != NULL && pututline(&bob) != NULL);
    ada.ut_type = DEAD_PROCESS;
    CHECK(pututxline(&ada) != NULL);
    setutxent();
    CHECK(getutxline(&ada) == NULL);
    setutxent();
    CHECK_EQUAL(getutxent()->ut_type, DEAD_PROCESS);
    CHECK_STRING(getutxline(&bob)->ut_user, "bob");
    CHECK(getutxent() == NULL);
    updwtmpx("utmp", &bob);
    CHECK(getutxent() != NULL);
}

TEST(realpath_takes_two_leading_slashes_for_one)
{
    char resolved[PATH_MAX];
    CHECK(realpath("//etc/passwd", resolved) != NULL);
    CHECK_STRING(resolved, "/etc/passwd");
}
