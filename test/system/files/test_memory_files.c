/* What only tmpfs and mounts do. test_random_calls.py compares the rest of tmpfs with Linux. */
#include "files.h"

#include <dirent.h>
#include <riffle/kernel.h>
#include <sys/mount.h>
#include <sys/statvfs.h>

static void mount_on(const char *folder)
{
    check_equal(folder, mount("none", folder, "tmpfs", 0, NULL), 0);
}

static void enter_new_mount(void)
{
    make_folder("memory");
    mount_on("memory");
    CHECK_EQUAL(chdir("memory"), 0);
}

static struct statvfs volume(void)
{
    struct statvfs status;
    CHECK_EQUAL(statvfs("/tmp", &status), 0);
    return status;
}

static void leave_mount(void)
{
    CHECK_EQUAL(chdir(".."), 0);
    CHECK_EQUAL(umount("memory"), 0);
}

TEST(a_mount_covers_a_folder_until_it_is_unmounted)
{
    char path[PATH_MAX];
    make_folder("memory");
    make_file("memory/under", "disk");
    struct statvfs before = volume();
    for (int round = 0; round < 2; round++) {
        mount_on("memory");
        CHECK_FAILS(access("memory/under", F_OK), ENOENT);
        CHECK_FAILS(access("memory/folder", F_OK), ENOENT);
        CHECK_EQUAL(mode_of("memory"), 01777);
        CHECK(status_of("memory").st_dev != status_of(".").st_dev);
        CHECK_EQUAL(status_of("memory/..").st_ino, status_of(".").st_ino);
        make_folder("memory/folder");
        make_file("memory/folder/file", "memory");
        CHECK_EQUAL(chdir("memory/folder"), 0);
        CHECK_STRING(strstr(getcwd(path, sizeof path), "/memory"), "/memory/folder");
        CHECK_EQUAL(chdir("../.."), 0);
        CHECK_FAILS(rename("memory/folder/file", "file"), EXDEV);
        CHECK_FAILS(link("memory/folder/file", "/tmp/file"), EXDEV);
        CHECK_FAILS(rmdir("memory"), EBUSY);
        CHECK_EQUAL(umount("memory"), 0);
        CHECK_STRING(contents("memory/under"), "disk");
    }
    CHECK_EQUAL(volume().f_bfree, before.f_bfree);
    CHECK_EQUAL(volume().f_ffree, before.f_ffree);
}

TEST(bad_mounts_and_unmounts_are_refused)
{
    enter_new_mount();
    make_folder("inner");
    make_file("file", "");
    CHECK_FAILS(mount("none", "file", "tmpfs", 0, NULL), ENOTDIR);
    CHECK_FAILS(mount("none", "missing", "tmpfs", 0, NULL), ENOENT);
    CHECK_FAILS(mount("none", ".", "tmpfs", 0, NULL), EBUSY);
    CHECK_FAILS(mount("none", "inner", "ext2", 0, NULL), ENODEV);
    CHECK_FAILS(mount("none", "inner", "tmpfs", 1, NULL), EINVAL);
    CHECK_FAILS(mount("none", "inner", "tmpfs", 0, "size=1m"), EINVAL);
    CHECK_FAILS(umount("inner"), EINVAL);
    CHECK_FAILS(umount("/"), EBUSY);
    CHECK_FAILS(umount("/dev"), EBUSY);
    CHECK_FAILS(umount("."), EBUSY);
    CHECK_EQUAL(chdir(".."), 0);
    IN_CHILD {
        become(ALICE);
        CHECK_FAILS(mount("none", "memory/inner", "tmpfs", 0, NULL), EPERM);
        CHECK_FAILS(umount("memory"), EPERM);
    }
    int file = must_open("memory/file", O_RDONLY);
    CHECK_FAILS(umount("memory"), EBUSY);
    close(file);
    mount_on("memory/inner");
    CHECK_FAILS(umount("memory"), EBUSY);
    CHECK_EQUAL(umount("memory/inner") | umount("memory"), 0);
}

TEST(the_commands_list_mount_and_unmount)
{
    CHECK_EQUAL(system("set -e; mkdir m; mount -t tmpfs none m; mount >list; umount m\n"
                       "grep -q '^tmpfs on /dev/shm type tmpfs' list\n"
                       "grep -q '^ext2 on / type ext2 (size=' list\n"
                       "grep -q '^tmpfs on /tmp type tmpfs' list; grep -q \" $PWD/m \" list\n"
                       "mount | grep \" $PWD/m \" && exit 1\n"
                       "umount m 2>&1 | grep -q 'm: nothing is mounted'\n"
                       "mount -t vfat none m 2>why || [ $? = 2 ]; grep -q vfat why"),
                0);
}

TEST(a_sparse_file_takes_only_the_pages_written)
{
    const off_t offsets[] = {0, 4094, 5L << 20, 5L << 30, (4L << 40) - 4};
    enter_new_mount();
    fsblkcnt_t free_before = volume().f_bfree;
    int file = must_open("file", O_RDWR | O_CREAT);
    for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++) {
        CHECK_EQUAL(pwrite(file, "data", 4, offsets[i]), 4);
    }
    CHECK_FAILS(pwrite(file, "x", 1, 4L << 40), EFBIG);
    CHECK(free_before - volume().f_bfree < 20);
    CHECK_EQUAL(system("rerand --verify tmpfs vfs"), 0);
    for (size_t i = sizeof offsets / sizeof *offsets; i-- > 0;) {
        CHECK_EQUAL(lseek(file, offsets[i], SEEK_SET), offsets[i]);
        CHECK_STRING(take(file, 4), "data");
        CHECK_EQUAL(ftruncate(file, offsets[i] + 1) | ftruncate(file, offsets[i] + 4), 0);
        char bytes[4];
        CHECK_EQUAL(pread(file, bytes, 4, offsets[i]), 4);
        CHECK_EQUAL(memcmp(bytes, "d\0\0\0", 4), 0);
    }
    CHECK_EQUAL(unlink("file") | close(file), 0);
    CHECK_EQUAL(volume().f_bfree, free_before);
    leave_mount();
}

TEST(a_listing_misses_no_name_while_others_are_removed)
{
    enum {
        NAMES = 1000
    };
    static int seen[NAMES];
    char name[16];
    enter_new_mount();
    for (int i = 0; i < NAMES; i++) {
        snprintf(name, sizeof name, "%d", i);
        CHECK_EQUAL(mkfifo(name, 0600), 0);
    }
    DIR *listing = opendir(".");
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        int number = (int)strtol(entry->d_name, NULL, 10);
        seen[number] += entry->d_name[0] != '.';
        if (number % 2 == 0) {
            snprintf(name, sizeof name, "%d", number + 1);
            unlink(name);
        }
    }
    for (int i = 0; i < NAMES; i++) {
        CHECK(seen[i] == 1 || (seen[i] == 0 && i % 2 == 1));
    }
    CHECK(listing && closedir(listing) == 0);
    leave_mount();
}

static int64_t free_frames(void)
{
    struct system_info system;
    CHECK_EQUAL(kernel_system_info(&system), 0);
    return (int64_t)system.free_frames;
}

TEST(a_freed_page_goes_back_to_the_system_and_shows_nothing)
{
    enum {
        PAGES = 8192,
        SLACK = 2048
    };
    static char bytes[16 * PAGE_BYTES];
    enter_new_mount();
    memset(bytes, 'x', sizeof bytes);
    int file = must_open("file", O_RDWR | O_CREAT);
    for (size_t done = 0; done < PAGES * PAGE_BYTES; done += sizeof bytes) {
        CHECK_EQUAL(write(file, bytes, sizeof bytes), sizeof bytes);
    }
    int64_t when_full = free_frames();
    CHECK_EQUAL(ftruncate(file, 0), 0);
    CHECK(free_frames() > when_full + PAGES - SLACK);
    CHECK_FAILS(pwrite(file, (const void *)PAGE_BYTES, 1, 0), EFAULT);
    CHECK_EQUAL(status_of("file").st_blocks, 0);
    CHECK_EQUAL(pwrite(file, "", 1, PAGE_BYTES - 1), 1);
    CHECK_EQUAL(pread(file, bytes, sizeof bytes, 0), PAGE_BYTES);
    CHECK(!memchr(bytes, 'x', PAGE_BYTES));
    close(file);
    leave_mount();
}
