/*
 * Reads and writes both ends of an object of every size, and the bytes just beyond them. Prints how
 * many tries of each kind there were, and how many faulted.
 *
 *     heap_edges [STEP [store]]
 *
 * A write leaves the byte as it was, which spares a plain heap's headers, but then it reads too.
 * With `store` it only writes.
 */
#include "probe.h"

#include <stdio.h>

#define EVERY_SIZE_UP_TO 8200

struct tally {
    unsigned tried;
    unsigned caught;
};

static struct tally inside, before, after, after_whole_pages;
static void (*writer)(char *) = write_byte;

static void store_byte(char *address)
{
    *(volatile char *)address = 1;
}

static void try_byte(struct tally *tally, char *address)
{
    tally->tried += 2;
    tally->caught += faults(read_byte, address) && probe_fault_address == address;
    tally->caught += faults(writer, address) && probe_fault_address == address;
}

static void try_size(size_t size)
{
    char *object = malloc(size);
    if (object == NULL) {
        abort();
    }
    if (size > 0) {
        try_byte(&inside, object);
        try_byte(&inside, object + size - 1);
    }
    try_byte(&before, object - 1);
    try_byte(size > 0 && size % PAGE_BYTES == 0 ? &after_whole_pages : &after, object + size);
    free(object);
}

static void print(const char *name, struct tally tally)
{
    printf("%s %u %u\n", name, tally.tried, tally.caught);
}

int main(int count, char **arguments)
{
    static const size_t large[] = {1 << 16, 1 << 21, 5 << 20};
    size_t step = count > 1 ? strtoul(arguments[1], NULL, 10) : 1;
    writer = count > 2 ? store_byte : write_byte;
    for (size_t size = 0; size <= EVERY_SIZE_UP_TO; size += step) {
        try_size(size);
    }
    for (size_t index = 0; index < sizeof large / sizeof *large; index++) {
        try_size(large[index] - 1);
        try_size(large[index]);
        try_size(large[index] + 1);
    }
    print("inside", inside);
    print("before", before);
    print("after", after);
    print("after-whole-pages", after_whole_pages);
    return 0;
}
