/* Full disks, foreign disks, bad buffers, and a driver or a disk that fails. */
#include "harness.h"

static uint8_t bytes[3 * MIB];

static void check_full_disk(const char *options)
{
    make_image(options, "3M");
    fs_boot();
    uint64_t free_blocks = fs_free_blocks();
    uint32_t file = fs_make(ROOT, "file", S_IFREG);
    for (int round = 0; round < 2; round++) {
        CHECK(fs_resize(file, 0) == 0 && fs_free_blocks() == free_blocks);
        int64_t size = fs_write(file, 0, bytes, sizeof bytes);
        CHECK(size > (int64_t)MIB && size < (int64_t)sizeof bytes);
        CHECK_EQUAL(fs_write(file, size, bytes, KIB), -ENOSPC);
        CHECK_EQUAL(fs_make(ROOT, "directory", S_IFDIR), -ENOSPC);
        CHECK(fs_free_blocks() > 100);
        struct fs_transfer privileged = {.inode = file, .flags = FS_APPEND | FS_PRIVILEGED};
        CHECK(fs_transfer(FS_WRITE, privileged, buffer_in(bytes, MIB)) > 0);
        CHECK(fs_free_blocks() < 2);
    }
    char name[FS_NAME_MAX];
    int64_t result = 0;
    for (unsigned i = 0; result >= 0; i++) {
        snprintf(name, sizeof name, "%u", i);
        result = fs_make(ROOT, name, S_IFIFO);
    }
    CHECK_EQUAL(result, -ENOSPC);
    fs_finish();
}

static void check_refused(const char *reason)
{
    machine_boot(IMAGE);
    CHECK_EQUAL(fs_request(FS_MOUNT, 0), -EINVAL);
    CHECK(strstr(machine.log, reason));
    CHECK_EQUAL(fs_look_up(ROOT, "."), -ENODEV);
    CHECK_EQUAL(machine.writes, 0);
}

static void check_refusals(void)
{
    make_image("-t ext4", "4M");
    check_refused("feature extent\n");
    CHECK(strstr(machine.log, "feature flex_bg\n") && strstr(machine.log, "feature huge_file\n"));
    make_image("-t ext2 -O metadata_csum", "2M");
    check_refused("feature metadata_csum\n");
    make_image("-t ext2", "2M");
    shell("truncate -s 1M " IMAGE);
    check_refused("shorter");
    shell("truncate -s 0 " IMAGE "; truncate -s 1K " IMAGE);
    check_refused("no ext2 file system");
}

static void check_read_only_disk(void)
{
    make_image("-t ext2", "2M");
    machine_boot(IMAGE);
    machine.is_read_only = true;
    CHECK_EQUAL(fs_request(FS_MOUNT, 0), 0);
    CHECK_EQUAL(fs_list(ROOT, NULL), 1);
    CHECK_EQUAL(fs_make(ROOT, "file", S_IFREG), -EROFS);
    CHECK_EQUAL(fs_request(FS_SYNC, 0), 0);
    fs_finish();
}

static bool disk_has_file(const char *name, const char *text)
{
    return shell("debugfs -R 'cat %s' " IMAGE, name) == 0 && output_has(text);
}

static void check_driver_and_disk(void)
{
    make_image("-t ext2", "2M");
    fs_boot();
    uint32_t file = fs_make(ROOT, "file", S_IFREG);
    CHECK_EQUAL(fs_write(file, 0, NULL, 100), -EFAULT);
    CHECK(fs_request(FS_ATTRIBUTES, file) == 0 && replied.size == 0 && replied.sectors == 0);
    CHECK_EQUAL(component.call(&(struct message){.type = FS_SYNC, .sender = ENDPOINT_PM}, NULL),
                -EPERM);

    CHECK_EQUAL(fs_write(file, 0, "by the timer", 12), 12);
    CHECK(machine.timer_ns > machine.now_ns && !disk_has_file("file", "by the timer"));
    machine.deaths = 5;
    component.timer();
    CHECK(machine.deaths == 0 && disk_has_file("file", "by the timer"));
    fs_finish();

    fs_boot();
    machine.deaths = UINT32_MAX;
    CHECK_EQUAL(fs_read(file, 0, bytes, KIB), -EIO);
    machine.deaths = 0;
    CHECK_EQUAL(fs_read(file, 0, bytes, KIB), 12);

    machine.fails_writes = true;
    CHECK_EQUAL(fs_write(file, 0, "lost", 4), 4);
    component.timer();
    machine.fails_writes = false;
    CHECK_EQUAL(fs_request(FS_SYNC, 0), -EIO);
    CHECK_EQUAL(fs_write(file, 0, "more", 4), -EIO);
    CHECK_EQUAL(fs_request(FS_UNMOUNT, 0), -EIO);
    fs_boot();
    CHECK(strstr(machine.log, "was not unmounted"));
}

void test_failures(void)
{
    check_full_disk("-t ext2");
    check_full_disk("-t ext3");
    check_refusals();
    check_read_only_disk();
    check_driver_and_disk();
}
