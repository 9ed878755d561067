/*
 * Work that grows with a user's data. Each job starts with a cold cache and needs several times
 * SLICE_READS reads, so the most that one handler makes shows whether it was done in slices.
 */
#include "harness.h"

#include "servers/ext2/volume.h"

#define HUGE_BYTES (200 * MIB)

static uint8_t bytes[MIB];
static uint64_t free_without_huge;

/* The file leaves the disk nearly full. It holds zeros, so copies of the image are cheap. */
static void make_huge_file(void)
{
    make_image("-t ext3 -b 1024 -N 64 -m 0 -J size=1 -O ^resize_inode", "203M");
    fs_boot();
    free_without_huge = fs_free_blocks();
    uint32_t huge = fs_make(ROOT, "huge", S_IFREG);
    for (uint64_t offset = 0; offset < HUGE_BYTES; offset += MIB) {
        CHECK_EQUAL(fs_write(huge, offset, bytes, MIB), MIB);
    }
    CHECK_EQUAL(fs_request(FS_UNMOUNT, 0), 0);
    CHECK_EQUAL(shell("cp --sparse=always " IMAGE " huge.img"), 0);
}

static uint32_t boot_with_huge_file(void)
{
    CHECK_EQUAL(shell("rm " IMAGE "; cp --sparse=always huge.img " IMAGE), 0);
    fs_boot();
    CHECK(fs_free_blocks() < 2 * KIB);
    return fs_look_up(ROOT, "huge");
}

static void finish_in_slices(void)
{
    fs_finish();
    CHECK(machine.most_reads < SLICE_READS);
}

static void check_all_is_freed(void)
{
    CHECK_EQUAL(fs_free_blocks(), free_without_huge);
    finish_in_slices();
    fs_boot();
    CHECK_EQUAL(fs_free_blocks(), free_without_huge);
}

static void check_removal(void)
{
    boot_with_huge_file();
    CHECK_EQUAL(fs_remove(FS_UNLINK, ROOT, "huge", 0), 0);
    CHECK(machine.most_reads < SLICE_READS);
    while (machine_run_slice()) {
        CHECK_EQUAL(fs_try(FS_LOOKUP, ROOT, "lost+found"), 0);
        CHECK_EQUAL(fs_free_blocks(), free_without_huge);
    }
    CHECK_EQUAL(volume.super.first_orphan, 0);
    check_all_is_freed();

    boot_with_huge_file();
    CHECK(fs_make(ROOT, "empty", S_IFREG) > 0);
    CHECK_EQUAL(fs_rename(ROOT, "empty", ROOT, "huge"), 0);
    check_all_is_freed();

    uint32_t huge = boot_with_huge_file();
    CHECK_EQUAL(fs_remove(FS_UNLINK, ROOT, "huge", FS_KEEP), 0);
    CHECK_EQUAL(fs_request(FS_DISCARD, huge), 0);
    check_all_is_freed();
}

/* The power fails while it is open, while it is being freed, and while it is being cut. */
static void check_recovery(void)
{
    for (int way = 0; way < 3; way++) {
        uint32_t huge = boot_with_huge_file();
        if (way < 2) {
            CHECK_EQUAL(fs_remove(FS_UNLINK, ROOT, "huge", way == 0 ? FS_KEEP : 0), 0);
        } else {
            CHECK_EQUAL(fs_try_resize(huge, 0), FS_CUT_GOES_ON);
        }
        machine_run_slice();
        CHECK_EQUAL(fs_request(FS_SYNC, 0), 0);
        CHECK_EQUAL(shell("cp --sparse=always " IMAGE " theirs.img; e2fsck -p theirs.img") & ~1, 0);
        CHECK(is_consistent("theirs.img"));
        fs_boot();
        check_all_is_freed();
    }
}

static void check_truncation(uint32_t flags)
{
    uint32_t huge = boot_with_huge_file();
    CHECK_EQUAL(fs_write(huge, 0, "kept and lost", 13), 13);
    CHECK_EQUAL(fs_write(huge, HUGE_BYTES - 4, "lost", 4), 4);
    CHECK(!flags || fs_remove(FS_UNLINK, ROOT, "huge", flags) == 0);
    CHECK_EQUAL(fs_try_resize(huge, 4), FS_CUT_GOES_ON);
    uint32_t other = fs_make(ROOT, "other", S_IFREG);
    CHECK_EQUAL(fs_remove(FS_UNLINK, ROOT, "other", FS_KEEP), 0);
    CHECK_EQUAL(fs_read(huge, 0, bytes, KIB), 4);
    CHECK(flags ? fs_resize(huge, HUGE_BYTES + 1) == 0 : fs_write(huge, HUGE_BYTES, "", 1) == 1);
    CHECK(fs_read(huge, 0, bytes, 13) == 13 && memcmp(bytes, "kept\0\0\0\0\0\0\0\0", 13) == 0);
    CHECK(fs_read(huge, HUGE_BYTES - 4, bytes, 4) == 4 && memcmp(bytes, "\0\0\0", 4) == 0);
    CHECK_EQUAL(fs_request(FS_DISCARD, other), 0);
    finish_in_slices();
}

static void check_space_that_is_being_freed(void)
{
    boot_with_huge_file();
    uint32_t file = fs_make(ROOT, "file", S_IFREG);
    CHECK_EQUAL(fs_remove(FS_UNLINK, ROOT, "huge", 0), 0);
    for (uint64_t offset = 0; offset < 40 * MIB; offset += MIB) {
        CHECK_EQUAL(fs_write(file, offset, bytes, MIB), MIB);
    }
    finish_in_slices();

    boot_with_huge_file();
    char name[FS_NAME_MAX] = "";
    do {
        strcat(name, "n");
    } while (fs_make(ROOT, name, S_IFREG) > 0);
    CHECK_EQUAL(fs_remove(FS_UNLINK, ROOT, "huge", 0), 0);
    CHECK(fs_make(ROOT, name, S_IFREG) > 0); /* with the only inode that there is */
    finish_in_slices();
}

/* Their inodes are more than the cache holds, so a walk along the list would have to read. */
static void check_many_orphans(void)
{
    static uint32_t files[9000];
    make_image("-t ext2 -b 1024 -I 1024 -N 9100", "32M");
    fs_boot();
    for (size_t i = 0; i < 9000; i++) {
        files[i] = fs_make(ROOT, "kept", S_IFREG);
        CHECK_EQUAL(fs_remove(FS_UNLINK, ROOT, "kept", FS_KEEP), 0);
    }
    for (size_t i = 0; i < 9000; i += 1 + random_below(3)) {
        CHECK_EQUAL(fs_request(FS_DISCARD, files[i]), 0);
        CHECK(machine.most_reads < SLICE_READS);
    }
    finish_in_slices();
}

static void check_emptied_directory(void)
{
    make_image("-t ext3 -b 1024", "16M");
    fs_boot();
    uint32_t directory = fs_make(ROOT, "emptied", S_IFDIR);
    uint32_t file = fs_make(ROOT, "file", S_IFREG);
    char name[FS_NAME_MAX];
    for (unsigned i = 0; i < 2 * 3000; i++) {
        snprintf(name, sizeof name, "%0250u", i % 3000);
        CHECK_EQUAL(i < 3000 ? fs_link(directory, name, file)
                             : fs_remove(FS_UNLINK, directory, name, 0),
                    0);
    }
    fs_finish();
    fs_boot();
    CHECK_EQUAL(fs_list(directory, NULL), 0);
    finish_in_slices();

    /* The answer that a survey has found must not outlast a change. */
    fs_boot();
    CHECK_EQUAL(fs_try(FS_REMOVE_DIRECTORY, ROOT, "emptied"), FS_BUSY);
    CHECK_EQUAL(fs_link(directory, "late", file), 0);
    CHECK_EQUAL(fs_remove(FS_REMOVE_DIRECTORY, ROOT, "emptied", 0), -ENOTEMPTY);
    CHECK_EQUAL(fs_remove(FS_UNLINK, directory, "late", 0), 0);
    CHECK_EQUAL(fs_remove(FS_REMOVE_DIRECTORY, ROOT, "emptied", 0), 0);
    finish_in_slices();
}

static void check_deep_directories(void)
{
    make_image("-t ext2 -b 1024 -N 2000", "8M");
    fs_boot();
    uint32_t top = fs_make(ROOT, "top", S_IFDIR);
    uint32_t bottom = top;
    for (int depth = 0; depth < 1500; depth++) {
        bottom = fs_make(bottom, "below", S_IFDIR);
    }
    fs_finish();
    fs_boot();
    CHECK_EQUAL(fs_rename(ROOT, "top", bottom, "top"), -EINVAL);
    CHECK_EQUAL(fs_rename(top, "below", ROOT, "below"), 0);
    CHECK_EQUAL(fs_rename(ROOT, "top", bottom, "top"), 0);
    finish_in_slices();
}

static void check_long_log(void)
{
    make_image("-t ext3 -b 1024 -J size=4", "32M");
    CHECK_EQUAL(shell("yes | head -c 1536000 >blocks"), 0);
    debugfs("jo; jw -b 30001-31500 blocks; jc");
    fs_boot();
    CHECK(machine.disk[30001 * KIB] == 'y' && machine.disk[31501 * KIB - 2] == 'y');
    finish_in_slices();
}

/* The search for a group must agree with looking at each. */
static void check_many_groups(void)
{
    static bool is_vacant[5000];
    make_image("-t ext2 -b 1024 -g 512 -N 40000 -O ^resize_inode", "2500M");
    fs_boot();
    CHECK(machine.slices > 0 && volume.groups == 5000);
    fs_finish();
    CHECK_EQUAL(vacancy_open(), 0);
    for (int change = 0; change < 2000; change++) {
        uint32_t group = random_below(50) * 102 + random_below(2);
        is_vacant[group] = random_below(4) == 0;
        vacancy_note(group,
                     &(struct disk_group){.free_blocks = is_vacant[group], .free_inodes = 1});
        uint32_t first = random_below(volume.groups + 1);
        uint32_t expected = first;
        while (expected < volume.groups && !is_vacant[expected]) {
            expected++;
        }
        CHECK_EQUAL(vacancy_find(VACANT_BLOCK, first), expected);
    }
}

void test_long_work(void)
{
    make_huge_file();
    check_removal();
    check_recovery();
    check_truncation(0);
    check_truncation(FS_KEEP);
    check_space_that_is_being_freed();
    check_many_orphans();
    check_emptied_directory();
    check_deep_directories();
    check_long_log();
    check_many_groups();
}
