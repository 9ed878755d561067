/* Names and contents of files. The large files are kept for the next run. */
#include "bench/micro/micro.h"

#include <fcntl.h>
#include <sys/stat.h>

#define FOLDER        "micro.files"
#define SMALL_PATH    FOLDER "/small"
#define CACHED_PATH   "micro.cached"
#define UNCACHED_PATH "micro.uncached"
#define POSITION_PATH "micro.position"
#define CACHED_BLOCKS 64U
/* More than Riffle caches. `riffle bench` asks the emulator whether the disk was really read. */
#define UNCACHED_BLOCKS 1536U
#define NAMES           64U
#define PRIVATE         0700

static _Alignas(PAGE_SIZE) uint64_t block[BLOCK_WORDS];
static char new_paths[NAMES][sizeof(FOLDER "/new00")];
static int file;
static uint64_t position;

int open_marked_file(const char *path, uint64_t blocks)
{
    struct stat status;
    if (stat(path, &status) != 0 || (uint64_t)status.st_size != blocks * BLOCK_BYTES) {
        int output = open(path, O_WRONLY | O_CREAT | O_TRUNC, PRIVATE);
        REQUIRE(output >= 0);
        for (uint64_t number = 0; number < blocks; number++) {
            mark_block(block, number);
            REQUIRE(write(output, block, BLOCK_BYTES) == BLOCK_BYTES);
        }
        REQUIRE(fsync(output) == 0 && close(output) == 0);
    }
    int input = open(path, O_RDONLY);
    REQUIRE(input >= 0);
    return input;
}

static void make_folder(void)
{
    REQUIRE(mkdir(FOLDER, PRIVATE) == 0 || errno == EEXIST);
    file = open_marked_file(SMALL_PATH, 1);
    REQUIRE(close(file) == 0);
    for (unsigned number = 0; number < NAMES; number++) {
        (void)snprintf(new_paths[number], sizeof(new_paths[number]), FOLDER "/new%02u", number);
    }
}

static void stat_file(void)
{
    struct stat status;
    status.st_size = 0;
    REQUIRE(stat(SMALL_PATH, &status) == 0 && status.st_size == BLOCK_BYTES);
}

static void open_and_close(void)
{
    REQUIRE(open(SMALL_PATH, O_RDONLY) == file && close(file) == 0);
}

/* O_EXCL shows that the name's last file did go. */
static void create_and_delete(void)
{
    const char *path = new_paths[position++ % NAMES];
    int output = open(path, O_WRONLY | O_CREAT | O_EXCL, PRIVATE);
    REQUIRE(output >= 0);
    REQUIRE(write(output, block, PAGE_SIZE) == PAGE_SIZE);
    REQUIRE(close(output) == 0 && unlink(path) == 0);
}

static void read_next_block(uint64_t blocks)
{
    REQUIRE(pread(file, block, BLOCK_BYTES, (off_t)(position * BLOCK_BYTES)) == BLOCK_BYTES);
    require_marks(block, position);
    position = (position + 1) % blocks;
}

static void read_cached(void)
{
    read_next_block(CACHED_BLOCKS);
}

static void fill_cache(void)
{
    file = open_marked_file(CACHED_PATH, CACHED_BLOCKS);
    do {
        read_cached();
    } while (position != 0);
}

/* Linux would cache the whole file, so it is told to forget, off the clock. */
static void forget_file(void)
{
#ifdef __linux__
    uint64_t start_ns = now_ns();
    REQUIRE(posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) == 0);
    discount_since(start_ns);
#endif
}

/* Each run goes on from where the last one stopped, at the block that was used longest ago. */
static void resume_reading(void)
{
    file = open_marked_file(UNCACHED_PATH, UNCACHED_BLOCKS);
    int saved = open(POSITION_PATH, O_RDONLY | O_CREAT, PRIVATE);
    REQUIRE(read(saved, &position, sizeof(position)) >= 0 && close(saved) == 0);
    position %= UNCACHED_BLOCKS;
    forget_file();
}

static void read_uncached(void)
{
    read_next_block(UNCACHED_BLOCKS);
    if (position == 0) {
        forget_file();
    }
}

static void save_position(void)
{
    int saved = open(POSITION_PATH, O_WRONLY);
    REQUIRE(write(saved, &position, sizeof(position)) == sizeof(position) && close(saved) == 0);
}

const struct benchmark file_benchmarks[] = {
    {.name = "stat", .operate = stat_file, .set_up = make_folder},
    {.name = "open-close", .operate = open_and_close, .set_up = make_folder},
    {.name = "create-delete", .operate = create_and_delete, .set_up = make_folder},
    {.name = "cached-read", .operate = read_cached, .set_up = fill_cache},
    {.name = "uncached-read",
     .operate = read_uncached,
     .set_up = resume_reading,
     .tear_down = save_position},
    {0},
};
