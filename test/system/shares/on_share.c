/*
 * Tests that run in a writable share. `host` has test_coherence.py run a shell command on the host,
 * in the same folder, while the test's files stay open.
 */
#include "test/system/files/mapped.h"

#include <dirent.h>
#include <sys/statvfs.h>

#define QUESTION "/questions/question"
#define ANSWER   "/questions/answer"

enum {
    ROUNDS = 30,
    MANY_NAMES = 1500,
    DEPTH = 40,
    NOBODY = 65534
};

static void host(const char *command)
{
    make_file(QUESTION ".new", command);
    CHECK_EQUAL(rename(QUESTION ".new", QUESTION), 0);
    while (access(ANSWER, F_OK) != 0) {
        usleep(1000);
    }
    check_string(command, contents(ANSWER), "0");
    CHECK_EQUAL(unlink(ANSWER), 0);
}

static struct stat status_of_open(int file)
{
    struct stat status;
    CHECK_EQUAL(fstat(file, &status), 0);
    return status;
}

static const char *last_name_of_folder(void)
{
    static char path[PATH_MAX];
    CHECK(getcwd(path, sizeof path) != NULL);
    return strrchr(path, '/') + 1;
}

TEST(the_next_call_sees_what_the_host_did)
{
    CHECK_FAILS(access("a", F_OK), ENOENT);
    host("printf one >a");
    CHECK_STRING(contents("a"), "one");
    host("printf two >a; chmod 640 a; touch -d @1000.000000007 a");
    CHECK_EQUAL(mode_of("a"), 0640);
    CHECK_EQUAL(status_of("a").st_mtim.tv_nsec, 7);
    CHECK_STRING(contents("a"), "two");
    host("mv a b");
    CHECK_FAILS(access("a", F_OK), ENOENT);
    CHECK_STRING(contents("b"), "two");
    host("rm b; mkdir b; printf three >b/c");
    CHECK_STRING(contents("b/c"), "three");
    host("mv b d; mkdir b; mv d/c b/c");
    CHECK_FAILS(access("d/c", F_OK), ENOENT);
    host("rm -r b d; printf four >d; ln -s d b");
    CHECK_FAILS(access("b/c", F_OK), ENOTDIR);
    CHECK_STRING(contents("b"), "four");
}

TEST(the_host_sees_what_the_guest_did)
{
    int file = must_open("a", O_WRONLY | O_CREAT | O_EXCL);
    put(file, "text");
    CHECK_EQUAL(fchmod(file, 0751), 0);
    CHECK_EQUAL(futimens(file, (struct timespec[]){{-5, 6}, {7, 8}}), 0);
    CHECK_EQUAL(fsync(file), 0);
    CHECK_EQUAL(status_of("a").st_atim.tv_sec, -5);
    make_folder("folder");
    CHECK_EQUAL(link("a", "folder/b"), 0);
    CHECK_EQUAL(symlink("../a", "folder/c"), 0);
    CHECK_EQUAL(rename("folder", "moved"), 0);
    host("test \"$(stat -c '%a %h %.9Y' a) $(cat moved/c)\" = '751 2 7.000000008 text'");
    CHECK_EQUAL(status_of("a").st_ino, status_of("moved/b").st_ino);
    CHECK_FAILS(rmdir("moved"), ENOTEMPTY);
    CHECK_FAILS(open("a", O_WRONLY | O_CREAT | O_EXCL, 0600), EEXIST);
}

TEST(an_open_file_stays_itself)
{
    host("printf old >a");
    int file = must_open("a", O_RDWR);
    CHECK_STRING(take(file, 9), "old");
    host("printf er >>a; printf new >b; mv b a");
    CHECK_STRING(take(file, 9), "er");
    CHECK_EQUAL(status_of_open(file).st_nlink, 0);
    CHECK_EQUAL(ftruncate(file, 1), 0);
    CHECK_EQUAL(status_of_open(file).st_size, 1);
    CHECK_STRING(contents("a"), "new");
}

TEST(an_open_file_is_followed_when_the_host_renames_it)
{
    int file = must_open("log", O_RDWR | O_CREAT);
    put(file, "old");
    host("mv log log.1; printf new >log");
    CHECK_EQUAL(ftruncate(file, 1), 0);
    CHECK_STRING(contents("log.1"), "o");
    CHECK_STRING(contents("log"), "new");
}

TEST(a_cut_file_with_no_name_does_not_fill_the_hosts_disk_with_zeros)
{
    const off_t huge = (off_t)1 << 33;
    int file = must_open("a", O_RDWR | O_CREAT);
    CHECK(ftruncate(file, huge) == 0 && unlink("a") == 0 && ftruncate(file, 0) == 0);
    CHECK_FAILS(ftruncate(file, huge), EFBIG);
    CHECK_FAILS(pwrite(file, "x", 1, huge - 1), EFBIG);
}

TEST(a_link_in_a_folder_of_everybodys_is_not_followed)
{
    host("mkdir -m 1777 all; ln -s /etc/passwd all/link; ln -s /etc/passwd link");
    CHECK_FAILS(open("all/link", O_RDONLY), EACCES);
    must_open("link", O_RDONLY);
}

TEST(a_file_with_no_name_can_be_changed)
{
    int file = must_open("a", O_RDWR | O_CREAT);
    put(file, "abcdef");
    CHECK_EQUAL(unlink("a"), 0);
    host("test -z \"$(ls -A)\"");
    CHECK_EQUAL(fchmod(file, 0400), 0);
    CHECK_EQUAL(ftruncate(file, 2), 0);
    CHECK_EQUAL(pwrite(file, "x", 1, 3), 1);
    CHECK_EQUAL(ftruncate(file, 2 * PAGE), 0);
    CHECK_EQUAL(futimens(file, (struct timespec[]){{1, 0}, {2, 0}}), 0);
    struct stat status = status_of_open(file);
    CHECK(status.st_size == 2 * PAGE && status.st_mode == (S_IFREG | 0400) && status.st_mtime == 2);
    CHECK_EQUAL(memcmp(map(file, 0, 2, PROT_READ), "ab\0x\0\0", 6), 0);
}

TEST(a_new_file_is_writable_whatever_its_mode)
{
    int file = open("a", O_WRONLY | O_CREAT, 0444);
    put(file, "text");
    CHECK_EQUAL(ftruncate(file, 2), 0);
    host("test \"$(stat -c %a a) $(cat a)\" = '444 te'");
}

TEST(both_sides_append)
{
    int file = must_open("a", O_WRONLY | O_CREAT | O_APPEND);
    put(file, "1");
    host("printf 2 >>a");
    put(file, "3");
    CHECK_EQUAL(lseek(file, 0, SEEK_CUR), 3);
    CHECK_STRING(contents("a"), "123");
}

TEST(mappings_and_the_host_agree)
{
    int file = sized_file("a", 2 * PAGE);
    char *memory = map(file, 0, 2, READ_WRITE);
    memory[0] = 'g';
    CHECK_EQUAL(msync(memory, PAGE, MS_SYNC), 0);
    host("test $(head -c 1 a) = g && printf host | dd of=a conv=notrunc status=none");
    status_of("a");
    CHECK_STRING(memory, "host");
    host("printf short >a");
    CHECK_EQUAL(msync(memory, PAGE, MS_ASYNC), 0);
    CHECK_STRING(memory, "short");
    CHECK(is_bus_error(memory + PAGE, 0));
    memory[0] = 'S';
    CHECK_EQUAL(munmap(memory, 2 * PAGE), 0);
    host("test $(cat a) = Short");
}

/* As configure does. The host gives each the same inode, if its file system reuses them. */
TEST(a_rewritten_program_is_the_one_that_runs)
{
    char command[128];
    for (int round = 0; round < ROUNDS; round++) {
        snprintf(command, sizeof command,
                 "rm -f conftest; printf '#!/bin/sh\\nexit %02d' >conftest; chmod +x conftest",
                 round);
        host(command);
        CHECK_EQUAL(system("./conftest"), round << 8);
    }
}

TEST(the_working_folder_follows_the_host)
{
    int top = must_open(".", O_RDONLY);
    host("mkdir -p a/b");
    CHECK_EQUAL(chdir("a/b"), 0);
    host("mv a c; mv c/b c/d; mkdir -p a/b");
    make_file("mine", "");
    CHECK_STRING(last_name_of_folder(), "d");
    host("test -e c/d/mine && rm -r c");
    CHECK_FAILS(open("more", O_WRONLY | O_CREAT, 0600), ENOENT);
    CHECK(getcwd((char[PATH_MAX]){0}, PATH_MAX) == NULL && errno == ENOENT);
    CHECK_EQUAL(fchdir(top), 0);
    for (int depth = 0; depth < DEPTH; depth++) {
        make_folder("deep");
        CHECK_EQUAL(chdir("deep"), 0);
    }
    CHECK_STRING(last_name_of_folder(), "deep");
}

TEST(a_large_folder_is_listed_once_and_can_be_sought)
{
    static bool is_seen[MANY_NAMES + 1];
    host("seq 1500 | xargs touch");
    ino_t first_inode = status_of("1").st_ino;
    DIR *folder = opendir(".");
    long middle = 0;
    int after_middle = 0;
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int number = (int)strtol(entry->d_name, NULL, 10);
        if (number != 0) {
            CHECK(!is_seen[number] && entry->d_type == DT_REG);
            CHECK_EQUAL(entry->d_ino, status_of(entry->d_name).st_ino);
            is_seen[number] = true;
            count++;
        }
        after_middle = middle && !after_middle ? number : after_middle;
        middle = count == MANY_NAMES / 2 && !middle ? telldir(folder) : middle;
    }
    CHECK_EQUAL(count, MANY_NAMES);
    seekdir(folder, middle);
    const struct dirent *entry = NULL;
    while ((entry = readdir(folder)) && entry->d_name[0] == '.') {
    }
    CHECK(entry && strtol(entry->d_name, NULL, 10) == after_middle);
    CHECK_EQUAL(status_of("1").st_ino, first_inode);
}

TEST(a_file_may_be_large)
{
    const off_t far = 5L << 30;
    int file = must_open("a", O_RDWR | O_CREAT);
    CHECK_EQUAL(pwrite(file, "x", 1, far), 1);
    host("test $(stat -c %s a) = 5368709121 && printf y >>a");
    CHECK_EQUAL(byte_at(file, far + 1), 'y');
    CHECK_EQUAL(unlink("a"), 0);
    struct statvfs volume;
    CHECK_EQUAL(fstatvfs(file, &volume), 0);
    CHECK(volume.f_blocks > 0 && volume.f_flag == ST_NOSUID);
}

TEST(a_fifo_joins_the_guests_programs)
{
    host("mkfifo fifo");
    int reader = must_open("fifo", O_RDONLY | O_NONBLOCK);
    int writer = must_open("fifo", O_WRONLY);
    put(writer, "one");
    CHECK_EQUAL(unlink("fifo"), 0);
    make_file("successor", "two");
    CHECK_STRING(take(reader, 9), "one");
    CHECK_STRING(contents("successor"), "two");
    CHECK(S_ISFIFO(status_of_open(reader).st_mode));
}

TEST(no_rights_pass_in_either_direction)
{
    host("touch theirs; chmod 6755 theirs");
    CHECK_EQUAL(mode_of("theirs"), 0755);
    CHECK(status_of("theirs").st_uid == 0 && status_of("theirs").st_gid == 0);
    close(open("ours", O_WRONLY | O_CREAT, 06755));
    make_file("changed", "");
    CHECK_EQUAL(chmod("changed", 06755), 0);
    CHECK_EQUAL(chown("ours", 0, 0), 0);
    CHECK_FAILS(chown("ours", ALICE, -1), EPERM);
    CHECK_FAILS(chown("ours", -1, NOBODY), EPERM);
    CHECK_FAILS(mknod("device", S_IFCHR | 0666, 0), EPERM);
    host("test \"$(stat -c %a:%u ours changed | uniq)\" = 755:$(id -u)");
    IN_CHILD {
        become(ALICE);
        CHECK_FAILS(open("ours", O_WRONLY), EACCES);
    }
}

TEST(open_files_outlive_moves_and_the_drivers_crash)
{
    int file = sized_file("a", PAGE);
    char *memory = map(file, 0, 1, READ_WRITE);
    int nameless = must_open("b", O_RDWR | O_CREAT);
    CHECK_EQUAL(unlink("b"), 0);
    memory[1] = '2';
    CHECK_EQUAL(system("rerand --verify hostfs virtio-9p vfs >/dev/null"), 0);
    put(file, "1");
    put(nameless, "kept");
    CHECK_EQUAL(system("service crash virtio-9p"), 0);
    CHECK_EQUAL(pwrite(file, "3", 1, 2), 1);
    CHECK_EQUAL(msync(memory, PAGE, MS_SYNC), 0);
    host("test $(head -c 3 a) = 123");
    CHECK_FAILS(write(nameless, "lost", 4), ESTALE);
}

TEST(after_the_servers_crash_only_open_files_are_stale)
{
    char folder[PATH_MAX];
    CHECK(getcwd(folder, sizeof folder) != NULL);
    int file = must_open("a", O_RDWR | O_CREAT);
    put(file, "text");
    CHECK_EQUAL(system("cd /; service crash hostfs"), 0);
    CHECK_FAILS(write(file, "more", 4), ESTALE);
    CHECK_EQUAL(chdir(folder), 0);
    int again = must_open("a", O_RDWR);
    CHECK_FAILS(write(file, "more", 4), ESTALE);
    CHECK_EQUAL(close(file), 0);
    CHECK_STRING(take(again, 9), "text");
}
