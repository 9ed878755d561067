#include "internal.h"

#define MAX_TRIES 4 /* at an address that no other region has */

uint64_t bulk_random_address(uint64_t size)
{
    uint64_t choices = (BULK_END - BULK_START - size) / DIRECTORY_BYTES;
    uint64_t number = 0;

    kernel_random(&number, sizeof number);
    return BULK_START + number % choices * DIRECTORY_BYTES;
}

/* `physical` says which device, and gets the kernel's result. */
static void *create(enum bulk_kind kind, uint64_t size, uint64_t *physical)
{
    int64_t result = -EINVAL;
    uint64_t address = 0;

    if (size > (BULK_END - BULK_START) / 2) {
        return NULL;
    }
    size = (size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
    for (int tries = 0; tries < MAX_TRIES && result == -EINVAL; tries++) {
        address = bulk_random_address(size);
        result = kernel_bulk_create(kind, address, size, *physical);
    }
    *physical = (uint64_t)result;
    return result < 0 ? NULL : (void *)address;
}

void *component_bulk(size_t size)
{
    uint64_t unused = 0;

    return create(BULK_PLAIN, size, &unused);
}

void *component_bulk_dma(size_t size, uint64_t *physical)
{
    *physical = 0;
    return create(BULK_DMA, size, physical);
}

volatile void *component_map_device(uint64_t physical, size_t size)
{
    return create(BULK_DEVICE, size, &physical);
}
