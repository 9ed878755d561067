/* Each random read has a key of its own from the kernel, so vfs keeps no generator to leak. */
#include "source.h"

#include "servers/vfs/mappings/supply.h"

#include <errno.h>
#include <riffle/entropy.h>
#include <riffle/random.h>
#include <string.h>

#define CHUNK_SIZE 4096U

/* Fills `bytes` from the generator, or with zeros if there is none. */
static int64_t fill(const struct transfer *request, struct buffer bytes, struct random *generator)
{
    int error = supply_buffer(request->caller, bytes);
    uint8_t chunk[CHUNK_SIZE];
    memset(chunk, 0, bytes.size < CHUNK_SIZE ? bytes.size : CHUNK_SIZE);
    for (uint32_t done = 0; !error && done < bytes.size;) {
        uint32_t size = bytes.size - done < CHUNK_SIZE ? bytes.size - done : CHUNK_SIZE;
        if (generator) {
            random_fill(generator, chunk, size);
        }
        error = buffer_write(bytes, done, chunk, size);
        done += size;
    }
    if (generator) {
        explicit_bzero(chunk, sizeof chunk);
    }
    return error ? error : (int64_t)bytes.size;
}

static int64_t read_nothing(struct file *file, const struct transfer *request, struct buffer bytes)
{
    (void)file, (void)request, (void)bytes;
    return 0;
}

static int64_t read_zeros(struct file *file, const struct transfer *request, struct buffer bytes)
{
    (void)file;
    return fill(request, bytes, NULL);
}

static int64_t read_random(struct file *file, const struct transfer *request, struct buffer bytes)
{
    (void)file;
    uint8_t seed[RANDOM_SEED_SIZE];
    struct system_info system;
    if (kernel_system_info(&system) != 0 || entropy_is_lacking(&system) ||
        kernel_random(seed, sizeof seed) != 0) {
        return -EIO;
    }
    struct random generator;
    random_seed(&generator, seed);
    int64_t count = fill(request, bytes, &generator);
    /* With either, a leak of vfs's stack would give away what the caller read. */
    explicit_bzero(seed, sizeof seed);
    explicit_bzero(&generator, sizeof generator);
    return count;
}

static int64_t discard(struct file *file, const struct transfer *request, struct buffer bytes)
{
    (void)file, (void)request;
    return bytes.size;
}

static int64_t refuse(struct file *file, const struct transfer *request, struct buffer bytes)
{
    (void)file, (void)request, (void)bytes;
    return -ENOSPC;
}

const struct file_operations source_null = {.read = read_nothing, .write = discard};
const struct file_operations source_zero = {.read = read_zeros, .write = discard};
const struct file_operations source_full = {.read = read_zeros, .write = refuse};
const struct file_operations source_random = {.read = read_random, .write = discard};
