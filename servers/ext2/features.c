/* Refuses a disk that has a feature which we lack, under the name that mke2fs knows it by. */
#include "servers/ext2/volume.h"

#include <errno.h>
#include <riffle/component.h>

#define FEATURE_BITS 32

/* Each list has a name for each bit from the lowest on, with a space after each. */
#define COMPATIBLE_NAMES                                                                           \
    "dir_prealloc imagic_inodes has_journal ext_attr resize_inode dir_index lazy_bg - "            \
    "snapshot_bitmap sparse_super2 "
#define INCOMPATIBLE_NAMES                                                                         \
    "compression filetype needs_recovery journal_dev meta_bg - extent 64bit mmp flex_bg "          \
    "ea_inode - dirdata metadata_csum_seed large_dir inline_data encrypt casefold "
#define WRITE_NAMES                                                                                \
    "sparse_super large_file - huge_file uninit_bg dir_nlink extra_isize - quota bigalloc "        \
    "metadata_csum replica read-only project shared_blocks verity orphan_present "

#define JOURNAL_NAMES                                                                              \
    "journal_incompat_revoke journal_64bit journal_async_commit journal_checksum_v2 "              \
    "journal_checksum_v3 fast_commit "

/* Returns whether there was anything to report. */
static bool report(uint32_t lacking, const char *names)
{
    for (unsigned bit = 0; bit < FEATURE_BITS; bit++) {
        int length = 0;
        while (names[length] > ' ') {
            length++;
        }
        bool is_lacking = lacking & 1U << bit;
        if (is_lacking && length > 1) {
            component_log("cannot mount the root disk: it has the feature %.*s", length, names);
        } else if (is_lacking) {
            component_log("cannot mount the root disk: it has the unknown feature 0x%x", 1U << bit);
        }
        names += length ? length + 1 : 0;
    }
    return lacking != 0;
}

int features_check(const struct disk_superblock *super)
{
    /* The blocks that sparse_super2 sets aside would look like blocks of files. */
    uint32_t compatible = super->compatible_features & FEATURE_SPARSE_SUPER2;
    uint32_t incompatible =
        super->incompatible_features & ~(FEATURE_FILE_TYPE | FEATURE_NEEDS_RECOVERY);
    uint32_t write = super->write_features & ~(FEATURE_SPARSE_SUPER | FEATURE_LARGE_FILE);
    bool is_refused = report(compatible, COMPATIBLE_NAMES);
    is_refused |= report(incompatible, INCOMPATIBLE_NAMES);
    is_refused |= report(write, WRITE_NAMES);
    if (is_refused) {
        component_log("`riffle disk` makes a disk that mounts, with the system on it");
    }
    return is_refused ? -EINVAL : 0;
}

int features_check_journal(uint32_t incompatible, uint32_t write)
{
    return report(incompatible, JOURNAL_NAMES) || report(write, "") ? -EINVAL : 0;
}
