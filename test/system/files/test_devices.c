/* /dev, and vfs's protocol. Most of this is Riffle's own, and differs on Linux. */
#include "files.h"
#include "interfaces/protocols/character.h"
#include "interfaces/protocols/filesystem.h"
#include "interfaces/protocols/tty.h"
#include "interfaces/protocols/vfs.h"

#include <dirent.h>
#include <riffle/ipc.h>

static char bytes[10000];
static char other[sizeof bytes];

TEST(null_zero_and_full)
{
    int null = must_open("/dev/null", O_RDWR | O_CREAT | O_TRUNC);
    put(null, "gone");
    CHECK_EQUAL(read(null, bytes, 1), 0);
    CHECK_EQUAL(lseek(null, 5, SEEK_SET), 0);
    memset(bytes, 1, sizeof bytes);
    CHECK_EQUAL(read(must_open("/dev/zero", O_RDONLY), bytes, sizeof bytes), sizeof bytes);
    CHECK_EQUAL(memcmp(bytes, other, sizeof bytes), 0);
    CHECK_FAILS(write(must_open("/dev/full", O_WRONLY), "x", 1), ENOSPC);
}

TEST(random_bytes_never_repeat)
{
    CHECK_EQUAL(read(must_open("/dev/random", O_RDONLY), bytes, sizeof bytes), sizeof bytes);
    CHECK_EQUAL(read(must_open("/dev/urandom", O_RDONLY), other, sizeof other), sizeof other);
    for (size_t i = 0; i < sizeof bytes; i += 16) {
        CHECK(memcmp(bytes + i, other + i, 16) != 0);
        CHECK(i == 0 || memcmp(bytes + i, bytes, 16) != 0);
    }
}

TEST(the_standard_streams_have_names)
{
    IN_CHILD {
        dup2(must_open("file", O_WRONLY | O_CREAT), STDOUT_FILENO);
        put(STDOUT_FILENO, "a");
        make_file("/dev/stdout", "b");
        CHECK_FAILS(open("/dev/stdout", O_RDONLY), EACCES);
        close(STDIN_FILENO);
        CHECK_FAILS(open("/dev/stdin", O_RDONLY), ENOENT);
    }
    CHECK_STRING(contents("file"), "ab");
}

TEST(dev_is_listed_and_stays_in_place)
{
    DIR *listing = opendir("/dev");
    int devices = 0;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        struct stat status;
        CHECK_EQUAL(fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW), 0);
        CHECK_EQUAL(entry->d_type, IFTODT(status.st_mode));
        devices += entry->d_type == DT_CHR;
    }
    closedir(listing);
    CHECK(devices >= 11);
    CHECK(status_of("/dev").st_dev != status_of("/").st_dev);
    CHECK_FAILS(rmdir("/dev"), EBUSY);
    CHECK_FAILS(rename("/dev", "/moved"), EBUSY);
    CHECK_FAILS(rename("/dev/null", "null"), EXDEV);
}

TEST(a_walk_of_dev_does_not_follow_descriptors)
{
    must_open("/", O_RDONLY);
    CHECK_EQUAL(system("find /dev/fd/ >found && ! grep -q /etc found && grep -q 3 found"), 0);
    char path[PATH_MAX];
    CHECK_STRING(realpath("/dev/stdin", path), "/dev/stdin");
}

TEST(the_host_channel_and_the_console_are_roots)
{
    IN_CHILD {
        become(ALICE);
        CHECK_FAILS(open("/dev/host", O_RDONLY), EACCES);
        CHECK_FAILS(open("/dev/host", O_WRONLY), EACCES);
        CHECK_FAILS(open("/dev/console", O_RDWR), EACCES);
    }
}

TEST(a_session_gets_a_terminal_by_opening_it)
{
    IN_CHILD {
        CHECK(setsid() > 0);
        int console = must_open("/dev/console", O_RDWR | O_NOCTTY);
        CHECK_STRING(ttyname(console), "/dev/console");
        CHECK_FAILS(open("/dev/tty", O_RDWR), ENXIO);
        CHECK_FAILS(tcgetpgrp(console), ENOTTY);
        must_open("/dev/console", O_RDWR);
        CHECK_EQUAL(tcgetpgrp(must_open("/dev/tty", O_RDWR)), getpid());
        CHECK_STRING(ttyname(must_open("/dev/tty", O_RDWR)), "/dev/console");
        CHECK_FAILS(tcsetpgrp(console, 1), EPERM);
        signal(SIGHUP, SIG_IGN);
    }
}

TEST(a_background_job_is_stopped_or_refused)
{
    IN_CHILD {
        CHECK(setsid() > 0);
        int console = must_open("/dev/console", O_RDWR);
        pid_t child = 0;
        IN_BACKGROUND (child) {
            CHECK_EQUAL(setpgid(0, 0), 0);
            signal(SIGTTIN, SIG_IGN);
            CHECK_FAILS(read(console, bytes, 1), EIO);
            put(console, "allowed without TOSTOP\n");
            CHECK_EQUAL(tcsetpgrp(console, getpid()), 0);
        }
        int status = 0;
        CHECK_EQUAL(waitpid(child, &status, WUNTRACED), child);
        CHECK(WIFSTOPPED(status) && WSTOPSIG(status) == SIGTTOU);
        CHECK_EQUAL(tcsetpgrp(console, child), 0);
        kill(child, SIGCONT);
        finish(child);
        /* The leader's own group has no parent in the session, so nobody could restart it. */
        CHECK_FAILS(read(console, bytes, 1), EIO);
    }
}

TEST(the_foreground_hears_when_the_leader_goes)
{
    int report[2];
    CHECK_EQUAL(pipe(report), 0);
    IN_CHILD {
        CHECK(setsid() > 0);
        must_open("/dev/console", O_RDWR);
        sigset_t hang_up;
        sigemptyset(&hang_up);
        sigaddset(&hang_up, SIGHUP);
        sigprocmask(SIG_BLOCK, &hang_up, NULL);
        pid_t child = 0;
        IN_BACKGROUND (child) {
            CHECK_EQUAL(sigwait(&hang_up, &(int){0}), 0);
            CHECK_FAILS(open("/dev/tty", O_RDWR), ENXIO);
            put(report[1], "hung up");
        }
    }
    close(report[1]);
    CHECK_STRING(take(report[0], 99), "hung up");
}

TEST(a_program_can_not_speak_as_pm_or_past_vfs)
{
    for (unsigned type = VFS_PROCESS_CREATE; type <= VFS_SHUTDOWN; type++) {
        CHECK_EQUAL(ipc_call(ENDPOINT_VFS, &(struct message){.type = (uint16_t)type}), -EPERM);
    }
    CHECK_EQUAL(ipc_call(ENDPOINT_VFS, &(struct message){.type = 0}), -ENOSYS);
    CHECK_EQUAL(ipc_call(ENDPOINT_VFS, &(struct message){.type = VFS_REQUEST_END}), -ENOSYS);
    CHECK_EQUAL(ipc_call(ENDPOINT_EXT2, &(struct message){.type = FS_STATISTICS}), -EPERM);
    CHECK_EQUAL(ipc_call(ENDPOINT_TTY, &(struct message){.type = TTY_POLL}), -EPERM);
    CHECK_EQUAL(ipc_call(ENDPOINT_UART, &(struct message){.type = CHARACTER_POLL}), -EPERM);
}

TEST(a_path_with_a_nul_in_it_is_refused)
{
    struct message message = {.type = VFS_MAKE_DIRECTORY, .buffers = {buffer_in("a\0b", 3)}};
    PAYLOAD_AS(struct vfs_path, &message.payload)->directory = AT_FDCWD;
    CHECK_EQUAL(ipc_call(ENDPOINT_VFS, &message), -EINVAL);
}
