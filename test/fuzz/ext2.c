/*
 * A libFuzzer target. The input stands in for the dice of test/unit/ext2/corruption.c: it says
 * which words of a disk's metadata and journal to damage and how, and then what to do to the files.
 */
#include "test/unit/ext2/harness.h"

#include <unistd.h>

static const uint8_t *dice;
static size_t dice_left;
static char *image;

uint64_t random_below(uint64_t limit)
{
    uint64_t value = 0;

    for (uint64_t range = limit - 1; range > 0 && dice_left > 0; range >>= 8, dice_left--) {
        value = value << 8 | *dice++;
    }
    return value % limit;
}

static void make_disk(void)
{
    char *start = getcwd(NULL, 0);

    enter_own_folder();
    corruption_prepare();
    image = realpath(IMAGE, NULL);
    /* libFuzzer's own files are relative to where it started. */
    CHECK(chdir(start) == 0 && atexit(remove_own_folder) == 0);
    free(start);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (image == NULL) {
        make_disk();
    }
    dice = bytes;
    dice_left = size;
    corruption_try(image);
    return 0;
}
