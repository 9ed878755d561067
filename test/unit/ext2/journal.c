/*
 * Cuts the power at random points of a random workload, losing any part of what was not flushed.
 * Each such disk is recovered twice, by our mount and by e2fsck's replay. Both must leave it
 * consistent, with every synced file whole and no file holding another's bytes.
 */
#include "harness.h"

#include <sys/wait.h>
#include <unistd.h>

#define FILES        24
#define LARGEST_FILE (400 * KIB)
#define CUT_ODDS     12

/* File N holds the byte N + 1 throughout. */
struct file {
    uint32_t inode;
    uint64_t size;
    bool is_synced; /* and not changed since */
};

static struct file files[FILES];
static uint8_t bytes[LARGEST_FILE];
static unsigned cuts;

static const char *name_of(unsigned number)
{
    static char name[FS_NAME_MAX];
    snprintf(name, sizeof name, "%0100u", number);
    return name;
}

/* Zeros are allowed after a change, since a cut file's tail is cleared before the cut commits. */
static bool holds_own_bytes(unsigned number, int64_t size)
{
    uint8_t other = files[number].is_synced ? number + 1 : 0;
    bool is_own = true;
    for (int64_t i = 0; i < size; i++) {
        is_own &= bytes[i] == number + 1 || bytes[i] == other;
    }
    return is_own;
}

static void check_files(const char *image)
{
    machine_boot(image);
    CHECK_EQUAL(fs_request(FS_MOUNT, 0), 0);
    for (unsigned i = 0; i < FILES; i++) {
        int64_t inode = fs_look_up(ROOT, name_of(i));
        int64_t size = inode < 0 ? inode : fs_read(inode, 0, bytes, sizeof bytes);
        CHECK(files[i].is_synced ? size == (int64_t)files[i].size : size >= 0 || size == -ENOENT);
        CHECK(holds_own_bytes(i, size));
    }
    CHECK_EQUAL(fs_request(FS_UNMOUNT, 0), 0);
    CHECK(!strstr(machine.log, "corrupt") && is_consistent(image));
}

/* The recovery runs in a child, so that the workload can go on. */
static void perhaps_cut(void)
{
    if (random_below(CUT_ODDS) != 0) {
        return;
    }
    machine_save_cut("ours.img");
    cuts++;
    if (fork() == 0) {
        CHECK_EQUAL(shell("cp ours.img theirs.img; e2fsck -p -E journal_only theirs.img"), 0);
        check_files("ours.img");
        check_files("theirs.img");
        CHECK(!strstr(machine.log, "replayed"));
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    CHECK(wait(&status) > 0 && status == 0);
}

static void change_file(unsigned number)
{
    struct file *file = &files[number];
    file->is_synced = false;
    uint64_t choice = random_below(8);
    if (file->inode == 0) {
        int64_t inode = fs_make(ROOT, name_of(number), S_IFREG);
        if (inode == -ENOSPC) {
            return; /* the directory needed another block */
        }
        CHECK(inode > 0);
        *file = (struct file){.inode = inode};
    } else if (choice < 2) {
        CHECK_EQUAL(fs_remove(FS_UNLINK, ROOT, name_of(number), choice ? FS_KEEP : 0), 0);
        if (choice) {
            component.timer();
            CHECK_EQUAL(fs_request(FS_DISCARD, file->inode), 0);
        }
        file->inode = 0;
        return;
    } else if (choice == 2) {
        file->size = random_below(file->size + 1);
        CHECK_EQUAL(fs_resize(file->inode, file->size), 0);
        return;
    }
    size_t size = random_below(LARGEST_FILE - file->size + 1);
    memset(bytes, (int)number + 1, size);
    int64_t written = fs_write(file->inode, file->size, bytes, size);
    CHECK(written >= 0 || written == -ENOSPC);
    file->size += written > 0 ? written : 0;
}

/* Makes and frees blocks of metadata, which files then get as data. */
static void change_directories(void)
{
    int64_t directory = fs_look_up(ROOT, "outer");
    if (directory < 0) {
        fs_make(ROOT, "outer", S_IFDIR);
    } else if (fs_rename(directory, "inner", ROOT, "outer") == -ENOENT) {
        fs_make(directory, "inner", S_IFDIR);
    } else {
        CHECK_EQUAL(fs_rename(directory, "inner", ROOT, "moved"), 0);
        CHECK_EQUAL(fs_remove(FS_REMOVE_DIRECTORY, ROOT, "outer", 0), 0);
    }
}

/* Three of these names fill a small block, so leaves split often. */
static void change_tree(uint32_t tree, uint32_t linked)
{
    for (int change = 0; change < 8; change++) {
        char name[FS_NAME_MAX];
        snprintf(name, sizeof name, "%0250lu", random_below(1000));
        int64_t result = fs_link(tree, name, linked);
        CHECK(result == 0 || result == -ENOSPC || fs_remove(FS_UNLINK, tree, name, 0) == 0);
    }
}

/* The disk is small, so that it is often full, and freed blocks are soon wanted again. */
static void check_power_cuts(const char *options, const char *size, unsigned wanted_cuts)
{
    make_image(options, size);
    memset(files, 0, sizeof files);
    fs_boot();
    uint32_t tree = fs_make(ROOT, "tree", S_IFDIR);
    uint32_t linked = fs_make(ROOT, "linked", S_IFREG);
    machine.before_write = perhaps_cut;
    for (cuts = 0; cuts < wanted_cuts;) {
        change_file(random_below(FILES));
        change_directories();
        change_tree(tree, linked);
        if (random_below(12) == 0) {
            CHECK_EQUAL(fs_request(FS_SYNC, 0), 0);
            for (unsigned i = 0; i < FILES; i++) {
                files[i].is_synced = files[i].inode != 0;
            }
        }
    }
    fs_finish();
    printf("recovered from %u power cuts on %s\n", cuts, options);
}

/* debugfs writes a log as Linux would: several transactions, an escaped block and a revocation. */
static void check_foreign_log(void)
{
    make_image("-t ext3 -b 1024", "4M");
    CHECK_EQUAL(
        shell("printf '\\300\\073\\071\\230%%01020d%%01024d' 1 2 >blocks; printf '%%s\\n' jo "
              "'jw -b 4001,4002 blocks' 'jw -r 4002 /dev/null' 'jw -b 4003 -c blocks' jc | "
              "debugfs -w -f - " IMAGE),
        0);
    fs_boot();
    CHECK(strstr(machine.log, "replayed"));
    CHECK(memcmp(machine.disk + 4001 * KIB, "\300\073\071\230000", 7) == 0);
    CHECK(machine.disk[4002 * KIB] == 0 && machine.disk[4003 * KIB] == 0);
    fs_finish();
}

/* Far more metadata than the log holds. */
static void check_large_changes(void)
{
    make_image("-t ext3 -b 1024 -J size=1 -N 6000", "32M");
    fs_boot();
    uint32_t sparse = fs_make(ROOT, "sparse", S_IFREG);
    for (unsigned i = 0; i < 5000; i++) {
        CHECK_EQUAL(fs_write(sparse, i * MIB, "x", 1), 1);
        CHECK(fs_make(ROOT, name_of(FILES + i), S_IFDIR) > 0);
    }
    CHECK_EQUAL(fs_resize(sparse, 1), 0);
    fs_finish();
}

void test_journal(void)
{
    check_foreign_log();
    check_large_changes();
    check_power_cuts("-t ext3 -b 1024 -g 1024 -O ^resize_inode", "5M", 70);
    check_power_cuts("-t ext3 -b 4096", "8M", 30);
}
