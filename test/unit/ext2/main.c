/* Runs the ext2 tests. A seed as the argument replays a run. */
#include "harness.h"

#include <time.h>

uint64_t random_below(uint64_t limit)
{
    return ((uint64_t)random() << 31 | (uint64_t)random()) % limit;
}

int main(int count, char **arguments)
{
    unsigned seed = count > 1 ? strtoul(arguments[1], NULL, 0) : (unsigned)time(NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("seed %u\n", seed);
    srandom(seed);
    enter_own_folder();
    test_files();
    test_names();
    test_trees();
    test_long_work();
    test_failures();
    test_random_operations();
    test_corruption();
    test_journal();
    remove_own_folder();
    return EXIT_SUCCESS;
}
