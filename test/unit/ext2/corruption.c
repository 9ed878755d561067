/*
 * Damages a disk at random, and then reads, changes and removes all that it can reach. Any result
 * is allowed; a crash, a hang, a sanitizer's report or a request outside the disk is not.
 */
#include "harness.h"

#include "servers/ext2/journal.h"

#define ROUNDS      600
#define DISK_BYTES  (3 * MIB)
#define TREE_NAMES  330 /* enough for two levels */
#define VISIT_LIMIT 200 /* a damaged tree may have cycles */

static uint8_t pristine[DISK_BYTES];
static uint8_t bytes[300 * KIB];
static unsigned visits;

static void populate(void)
{
    uint32_t directory = ROOT;
    for (unsigned i = 0; i < 60; i++) {
        char name[FS_NAME_MAX];
        snprintf(name, sizeof name, "%0*u", i < 20 ? 10 : 250, i);
        if (i % 6 == 0 && i < 20) {
            directory = fs_make(directory, name, S_IFDIR);
        } else if (i % 6 == 1) {
            CHECK(fs_create((struct fs_create){.directory = directory, .mode = S_IFLNK}, name,
                            name) > 0);
        } else {
            uint32_t file = fs_make(directory, name, S_IFREG);
            CHECK_EQUAL(fs_write(file, (uint64_t)i * i * i * i * 8, bytes, 2 * KIB), 2 * KIB);
        }
    }
    uint32_t linked = fs_make(directory, "linked", S_IFREG);
    for (unsigned i = 0; i < TREE_NAMES; i++) {
        char name[FS_NAME_MAX + 1];
        snprintf(name, sizeof name, "%0*u", FS_NAME_MAX, i);
        CHECK_EQUAL(fs_link(directory, name, linked), 0);
    }
    CHECK(fs_make(ROOT, "orphan", S_IFREG) > 0);
    CHECK_EQUAL(fs_remove(FS_UNLINK, ROOT, "orphan", FS_KEEP), 0);
    CHECK_EQUAL(fs_request(FS_SYNC, 0), 0);
    /* Winds the journal back by one transaction, so that each mount replays the damaged log. */
    journal.sequence--;
    CHECK_EQUAL(journal_reset(true), 0);
}

/* File contents are all zeros, so a word that is not zero is metadata. */
static void damage(void)
{
    static uint32_t words[DISK_BYTES / sizeof(uint32_t)];
    static size_t count;
    for (size_t offset = count ? DISK_BYTES : 0; offset < DISK_BYTES; offset += sizeof(uint32_t)) {
        if (memcmp(pristine + offset, "\0\0\0\0", 4) != 0 &&
            memcmp(pristine + offset, "0000", 4) != 0 && pristine[offset + 3] != UINT8_MAX) {
            words[count++] = offset;
        }
    }
    memcpy(machine.disk, pristine, DISK_BYTES);
    for (uint64_t left = 1 + random_below(30); left > 0; left--) {
        uint8_t *word = machine.disk + words[random_below(count)];
        uint64_t way = random_below(5);
        if (way == 0) {
            uint32_t any = random_below(1UL << 32);
            memcpy(word, &any, sizeof any);
        } else if (way % 2) {
            memcpy(word, pristine + words[random_below(count)], sizeof(uint32_t));
        } else {
            word[random_below(8)] ^= 1U << random_below(8);
        }
    }
}

static void visit(uint32_t directory, const struct fs_entry *entry)
{
    /* Most of the tree's links are passed over, or they would take all the visits. */
    if (strlen(entry->name) == FS_NAME_MAX && entry->name[FS_NAME_MAX - 1] != '0') {
        return;
    }
    int64_t inode = ++visits < VISIT_LIMIT ? fs_look_up(directory, entry->name) : -1;
    if (inode < 0) {
        return;
    }
    uint64_t size = replied.size;
    fs_list(inode, visit);
    fs_transfer(FS_READ_LINK, (struct fs_transfer){.inode = inode}, buffer_out(bytes, KIB));
    fs_read(inode, size > 4 * KIB ? size - 4 * KIB : 0, bytes, sizeof bytes);
    fs_write(inode, random_below(size + 1), bytes, 3 * KIB);
    fs_resize(inode, random_below(size + 1));
    fs_make(inode, "new", S_IFDIR);
    char longer[FS_NAME_MAX];
    snprintf(longer, sizeof longer, "link%.250s", entry->name);
    fs_link(directory, longer, inode);
    if (random_below(2)) {
        fs_rename(directory, entry->name, random_below(2) ? ROOT : inode, "moved");
    }
    fs_remove(FS_UNLINK, directory, entry->name, 0);
    fs_remove(FS_REMOVE_DIRECTORY, directory, entry->name, 0);
}

/* A pointer to the file system's own tables is never followed, and e2fsck is told. */
static void check_stray_pointer(void)
{
    make_image("-t ext2 -b 1024", "2M");
    CHECK_EQUAL(shell("printf 'write output file\\nsif file size 9\\nsif file block[0] 2\\n' | "
                      "debugfs -w -f - " IMAGE),
                0);
    fs_boot();
    uint32_t file = fs_look_up(ROOT, "file");
    CHECK_EQUAL(fs_read(file, 0, bytes, KIB), -EIO);
    CHECK_EQUAL(fs_write(file, 0, bytes, KIB), -EIO);
    CHECK(fs_make(ROOT, "other", S_IFREG) > 0);
    CHECK_EQUAL(fs_request(FS_UNMOUNT, 0), 0);
    CHECK(shell("dumpe2fs -h " IMAGE) == 0 && output_has("with errors"));
}

void corruption_prepare(void)
{
    make_image("-t ext3 -b 1024 -g 1024 -N 128 -O ^resize_inode", "3M");
    fs_boot();
    populate();
    memcpy(pristine, machine.disk, DISK_BYTES);
}

bool corruption_try(const char *image)
{
    machine_boot(image);
    damage();
    visits = 0;
    if (fs_request(FS_MOUNT, 0) != 0) {
        CHECK(machine.log[0] != '\0');
        return false;
    }
    fs_list(ROOT, visit);
    fs_request(FS_UNMOUNT, 0);
    return true;
}

void test_corruption(void)
{
    check_stray_pointer();
    corruption_prepare();
    unsigned refused = 0;
    unsigned noticed = 0;
    for (int round = 0; round < ROUNDS; round++) {
        bool is_mounted = corruption_try(IMAGE);
        refused += !is_mounted;
        noticed += is_mounted && strstr(machine.log, "corrupt") != NULL;
    }
    printf("of %d damaged disks, %u were refused and %u gave EIO\n", ROUNDS, refused, noticed);
    CHECK(refused > 0 && noticed > 0);
}
