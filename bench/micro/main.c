/*
 * `micro NAME --ms N` repeats one operation for at least N milliseconds, and `micro NAME --count N`
 * N times. It prints how many were done, and the nanoseconds that they took. Its files go in the
 * current folder.
 */
#include "bench/micro/micro.h"

#define NS_PER_MS          1000000U
#define WARMING_OPERATIONS 2
#define BATCHES            16U /* at the full pace; so the clock is read too seldom to matter */

static const struct benchmark *const lists[] = {
    call_benchmarks,
    file_benchmarks,
    stream_benchmarks,
    process_benchmarks,
    memory_benchmarks,
    thread_benchmarks,
    NULL,
};

const char *own_path;
static uint64_t discounted_ns;

void discount_since(uint64_t start_ns)
{
    discounted_ns += now_ns() - start_ns;
}

static const struct benchmark *find(const char *name)
{
    for (const struct benchmark *const *list = lists; *list; list++) {
        for (const struct benchmark *benchmark = *list; benchmark->name; benchmark++) {
            if (strcmp(benchmark->name, name) == 0) {
                return benchmark;
            }
        }
    }
    return NULL;
}

static int usage(void)
{
    (void)fputs("usage: micro NAME --ms N, or micro NAME --count N. The names:\n", stderr);
    for (const struct benchmark *const *list = lists; *list; list++) {
        for (const struct benchmark *benchmark = *list; benchmark->name; benchmark++) {
            (void)fprintf(stderr, "%s\n", benchmark->name);
        }
    }
    return STATUS_USAGE;
}

static uint64_t time_batch(const struct benchmark *benchmark, uint64_t count)
{
    discounted_ns = 0;
    uint64_t start_ns = now_ns();
    for (uint64_t done = 0; done < count; done++) {
        benchmark->operate();
    }
    return now_ns() - start_ns - discounted_ns;
}

static void measure(const struct benchmark *benchmark, uint64_t batch, uint64_t least_ns)
{
    uint64_t operations = 0;
    uint64_t elapsed_ns = 0;
    do {
        uint64_t batch_ns = time_batch(benchmark, batch);
        operations += batch;
        elapsed_ns += batch_ns;
        if (batch_ns < least_ns / BATCHES) {
            batch *= 2;
        }
    } while (elapsed_ns < least_ns);
    printf("%lu %lu\n", operations, elapsed_ns);
}

int main(int count, char **arguments)
{
    if (count == 2 && strcmp(arguments[1], EXIT_OPTION) == 0) {
        return EXIT_MARK;
    }
    if (count != 4) {
        return usage();
    }
    const struct benchmark *benchmark = find(arguments[1]);
    bool by_time = strcmp(arguments[2], "--ms") == 0;
    long amount = whole_number(arguments[3]);
    if (!benchmark || amount < 0 || (!by_time && strcmp(arguments[2], "--count") != 0)) {
        return usage();
    }
    own_path = arguments[0];
    if (benchmark->set_up) {
        benchmark->set_up();
    }
    time_batch(benchmark, WARMING_OPERATIONS);
    measure(benchmark, by_time ? 1 : (uint64_t)amount, by_time ? (uint64_t)amount * NS_PER_MS : 0);
    if (benchmark->tear_down) {
        benchmark->tear_down();
    }
    return 0;
}
