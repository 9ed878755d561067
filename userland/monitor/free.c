/* How much of the machine's memory is in use. */
#include "userland/monitor/listing.h"

#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "usage: free [-k|-m]\n"
    "Shows memory in KiB, or with -m in MiB. `used` includes the servers and their caches, and\n"
    "`tables` is the part of it that holds page tables.\n";

int main(int count, char **arguments)
{
    (void)count;
    offer_help(++arguments, usage);
    take_flag(arguments, "-k");
    uint64_t unit = take_flag(arguments, "-m") ? KIBIBYTE * KIBIBYTE : KIBIBYTE;
    expect_end(arguments);

    struct system_info info = {0};
    kernel_system_info(&info);
    printf("%16s %11s %11s %11s\n", "total", "used", "free", "tables");
    printf("Mem: %11lu %11lu %11lu %11lu\n", info.total_frames * PAGE_BYTES / unit,
           (info.total_frames - info.free_frames) * PAGE_BYTES / unit,
           info.free_frames * PAGE_BYTES / unit, info.table_frames * PAGE_BYTES / unit);
    return finish_output(EXIT_SUCCESS);
}
