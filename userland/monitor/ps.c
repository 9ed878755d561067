/* Lists the programs that are running. `service list` lists the components. */
#include "userland/monitor/listing.h"

#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "usage: ps [-A|-e]\n"
    "Lists every process. STATE is R (runs), S (waits), T (stopped) or Z (not yet waited for).\n"
    "RSS is in KiB, with shared pages; TIME is CPU time.\n";

int main(int count, char **arguments)
{
    (void)count;
    offer_help(++arguments, usage);
    take_flag(arguments, "-A");
    take_flag(arguments, "-e");
    expect_end(arguments);

    struct listings listings = listings_take();
    puts(LISTING_HEADING " COMMAND");
    for (size_t index = 0; index < listings.count; index++) {
        listing_print(&listings.each[index]);
        printf(" %s\n", listings.each[index].name);
    }
    free(listings.each);
    return finish_output(EXIT_SUCCESS);
}
