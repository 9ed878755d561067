/* Each random read has a key of its own from the kernel, so vfs keeps no generator to leak. */
#include "source.h"

#include <errno.h>
#include <riffle/random.h>
#include <string.h>

#define CHUNK_SIZE 4096U

/* Fills `bytes` from the generator, or with zeros if there is none. */
static int64_t fill(struct buffer bytes, struct random *generator)
{
    uint8_t chunk[CHUNK_SIZE];
    memset(chunk, 0, bytes.size < CHUNK_SIZE ? bytes.size : CHUNK_SIZE);
    for (uint32_t done = 0; done < bytes.size;) {
        uint32_t size = bytes.size - done < CHUNK_SIZE ? bytes.size - done : CHUNK_SIZE;
        if (generator) {
            random_fill(generator, chunk, size);
        }
        int error = buffer_write(bytes, done, chunk, size);
        if (error) {
            return error;
        }
        done += size;
    }
    return bytes.size;
}

static int64_t read_nothing(struct file *file, const struct request *request, struct buffer bytes)
{
    (void)file, (void)request, (void)bytes;
    return 0;
}

static int64_t read_zeros(struct file *file, const struct request *request, struct buffer bytes)
{
    (void)file, (void)request;
    return fill(bytes, NULL);
}

static int64_t read_random(struct file *file, const struct request *request, struct buffer bytes)
{
    (void)file, (void)request;
    uint8_t seed[RANDOM_SEED_SIZE];
    int error = kernel_random(seed, sizeof seed);
    if (error) {
        return error;
    }
    struct random generator;
    random_seed(&generator, seed);
    return fill(bytes, &generator);
}

static int64_t discard(struct file *file, const struct request *request, struct buffer bytes)
{
    (void)file, (void)request;
    return bytes.size;
}

static int64_t refuse(struct file *file, const struct request *request, struct buffer bytes)
{
    (void)file, (void)request, (void)bytes;
    return -ENOSPC;
}

const struct file_operations source_null = {.read = read_nothing, .write = discard};
const struct file_operations source_zero = {.read = read_zeros, .write = discard};
const struct file_operations source_full = {.read = read_zeros, .write = refuse};
const struct file_operations source_random = {.read = read_random, .write = discard};
