/* The command line of a program that holds N things of a kind, and prints N and the nanoseconds. */
#ifndef BENCH_KINDS_H
#define BENCH_KINDS_H

#include "bench/require.h"

struct kind {
    const char *name;
    void (*hold)(long count);
};

/* The last of `kinds` has no name. Returns the program's status. */
static inline int run_kind(const struct kind *kinds, int count, char **arguments)
{
    long size = count == 3 ? whole_number(arguments[2]) : -1;
    for (const struct kind *kind = kinds; size >= 0 && kind->name; kind++) {
        if (strcmp(kind->name, arguments[1]) == 0) {
            uint64_t start_ns = now_ns();
            kind->hold(size);
            printf("%ld %lu\n", size, now_ns() - start_ns);
            return 0;
        }
    }
    (void)fprintf(stderr, "usage: %s KIND COUNT, where KIND is one of:", arguments[0]);
    for (const struct kind *kind = kinds; kind->name; kind++) {
        (void)fprintf(stderr, " %s", kind->name);
    }
    (void)fputs("\n", stderr);
    return STATUS_USAGE;
}

#endif
