/* The sample file, in an allocation of its exact size so that the sanitizer sees any overrun. */
#ifndef TEST_PLACER_FIXTURE_H
#define TEST_PLACER_FIXTURE_H

#include "test/check.h"

#include <riffle/layout.h>
#include <riffle/placer.h>

#ifndef OPEN
#define OPEN placer_open
#endif

static uint8_t *file;
static size_t file_size;
static void *scratch;
static struct placer placer;

static void load_sample(void)
{
    FILE *stream = fopen(SAMPLE, "rb");

    CHECK(stream != NULL && fseek(stream, 0, SEEK_END) == 0);
    file_size = (size_t)ftell(stream);
    CHECK(fseek(stream, 0, SEEK_SET) == 0);
    free(file);
    file = malloc(file_size);
    CHECK_EQUAL(fread(file, 1, file_size, stream), file_size);
    fclose(stream);
}

static struct placer_request request_for(uint32_t seed)
{
    struct placer_request request = {.window_start = IMAGE_START, .window_end = IMAGE_END};

    memcpy(request.seed, &seed, sizeof seed);
    return request;
}

static int plan(struct placer_request request)
{
    int error = OPEN(&placer, file, file_size);

    if (error != 0) {
        return error;
    }
    free(scratch);
    scratch = malloc(placer.scratch_size);
    return placer_plan(&placer, &request, scratch);
}

#endif
