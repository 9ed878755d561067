/* What the random operations don't reach: large directories, odd names, and files kept open. */
#include "harness.h"

#define MANY          6000
#define CHURNED_NAMES 600

static const char *numbered(unsigned number)
{
    static char name[FS_NAME_MAX];
    snprintf(name, sizeof name, "entry-%u-%.*s", number, (int)(number % 20),
             "....................");
    return name;
}

static void remove_entry(uint32_t directory, const struct fs_entry *entry)
{
    CHECK_EQUAL(entry->type, S_IFREG >> 12);
    CHECK_EQUAL(fs_remove(FS_UNLINK, directory, entry->name, 0), 0);
}

static void check_large_directory(void)
{
    make_image("-t ext2 -b 1024 -N 8000", "16M");
    fs_boot();
    uint32_t directory = fs_make(ROOT, "large", S_IFDIR);
    for (unsigned i = 0; i < MANY; i++) {
        CHECK(fs_make(directory, numbered(i), S_IFREG) > 0);
    }
    fs_finish();
    shell("e2fsck -fyD " IMAGE "; debugfs -R 'htree large' " IMAGE);
    CHECK(output_has("Root node dump"));

    fs_boot();
    for (unsigned i = 0; i < MANY; i += 2) {
        CHECK_EQUAL(fs_remove(FS_UNLINK, directory, numbered(i), 0), 0);
    }
    fs_finish();
    fs_boot();
    for (unsigned i = 0; i < MANY; i++) {
        CHECK_EQUAL(fs_make(directory, numbered(i), S_IFREG) == -EEXIST, i % 2);
    }
    fs_finish();
    fs_boot();
    CHECK_EQUAL(fs_list(directory, remove_entry), MANY);
    CHECK_EQUAL(fs_remove(FS_REMOVE_DIRECTORY, ROOT, "large", 0), 0);
    fs_finish();
}

/* Half of the changes undo the last one. The leaves' room ends up in scraps, and must be packed. */
static void check_churned_directory(void)
{
    bool exists[CHURNED_NAMES] = {0};
    unsigned number = 0;
    make_image("-t ext2 -b 1024 -N 1000", "4M");
    fs_boot();
    uint32_t directory = fs_make(ROOT, "churned", S_IFDIR);
    for (unsigned change = 0; change < MANY; change++) {
        number = random_below(2) ? number : random_below(CHURNED_NAMES);
        CHECK(exists[number] ? fs_remove(FS_UNLINK, directory, numbered(number), 0) == 0
                             : fs_make(directory, numbered(number), S_IFREG) > 0);
        exists[number] = !exists[number];
    }
    for (number = 0; number < CHURNED_NAMES; number++) {
        CHECK_EQUAL(fs_look_up(directory, numbered(number)) > 0, exists[number]);
    }
    fs_finish();
}

static void check_odd_names(void)
{
    char name[FS_NAME_MAX + 2] = "\xc3\xa9";
    memset(name + 2, 'n', FS_NAME_MAX - 2);
    uint32_t file = fs_make(ROOT, name, S_IFREG);
    CHECK_EQUAL(fs_look_up(ROOT, name), file);
    name[FS_NAME_MAX] = 'n';
    CHECK_EQUAL(fs_make(ROOT, name, S_IFREG), -ENAMETOOLONG);
    CHECK_EQUAL(fs_make(ROOT, "a/b", S_IFREG), -EINVAL);
    CHECK_EQUAL(fs_make(ROOT, "..", S_IFDIR), -EEXIST);
    CHECK_EQUAL(fs_make(ROOT, "typeless", 0), -EINVAL);
    CHECK_EQUAL(fs_make(file, "child", S_IFREG), -ENOTDIR);
    CHECK_EQUAL(fs_remove(FS_REMOVE_DIRECTORY, ROOT, ".", 0), -EINVAL);
    CHECK_EQUAL(fs_rename(ROOT, "lost+found", ROOT, ".."), -EINVAL);
    uint8_t little[8];
    CHECK_EQUAL(fs_transfer(FS_READ_DIRECTORY, (struct fs_transfer){.inode = ROOT},
                            buffer_out(little, sizeof little)),
                -EINVAL);
}

static void check_kept_inodes(void)
{
    uint64_t free_blocks = fs_free_blocks();
    uint32_t files[3];
    for (unsigned i = 0; i < 3; i++) {
        files[i] = fs_make(ROOT, "kept", S_IFREG);
        CHECK(fs_remove(FS_UNLINK, ROOT, "kept", FS_KEEP) == 0 && replied.links == 0);
        CHECK_EQUAL(fs_write(files[i], 0, "still here", 10), 10);
        CHECK_EQUAL(fs_resize(files[i], 5), 0);
    }
    CHECK_EQUAL(fs_link(ROOT, "again", files[0]), -ENOENT);
    CHECK_EQUAL(fs_free_blocks(), free_blocks - 3);
    CHECK_EQUAL(fs_request(FS_DISCARD, files[1]), 0);
    CHECK_EQUAL(fs_free_blocks(), free_blocks - 2);

    uint32_t directory = fs_make(ROOT, "gone", S_IFDIR);
    CHECK_EQUAL(fs_remove(FS_REMOVE_DIRECTORY, ROOT, "gone", FS_KEEP), 0);
    CHECK_EQUAL(fs_make(directory, "child", S_IFREG), -ENOENT);
    CHECK_EQUAL(fs_list(directory, NULL), 0);

    CHECK_EQUAL(fs_request(FS_SYNC, 0), 0);
    fs_boot();
    CHECK_EQUAL(fs_free_blocks(), free_blocks);
}

void test_names(void)
{
    check_large_directory();
    check_churned_directory();
    make_image("-t ext2", "2M");
    fs_boot();
    check_odd_names();
    check_kept_inodes();
    fs_finish();
}
