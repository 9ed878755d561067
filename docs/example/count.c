/* count WORD...: adds one to each word's total in the tally server, and prints the totals. */
#include "protocol.h"

#include <err.h>
#include <riffle/service.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **words)
{
    int64_t tally = service_look_up("tally");

    if (tally < 0) {
        errx(1, "tally is not running");
    }
    for (int i = 1; i < count; i++) {
        struct buffer word = buffer_in(words[i], strlen(words[i]));
        int64_t total = ask_tally_add((endpoint_t)tally, (struct tally_add){.amount = 1}, word);
        if (total < 0) {
            errx(1, "%s: %s", words[i], strerror((int)-total));
        }
        printf("%s %ld\n", words[i], total);
    }
    return 0;
}
