/* What the tally server answers. Structs in a file of this name are never randomized. */
#ifndef TALLY_PROTOCOL_H
#define TALLY_PROTOCOL_H

#include <riffle/protocol.h>

#define TALLY_LONGEST_WORD 255

struct tally_add {
    uint32_t amount;
};
DECLARE_PAYLOAD(struct tally_add, 4);

/* clang-format off */
#define TALLY_REQUESTS(ROW)                                                                        \
    ROW(TALLY_ADD, tally_add, FROM_PROGRAMS, TAKES(tally_add), NONE, READS(word), NONE,            \
        "Returns the word's new total.")
/* clang-format on */
DECLARE_PROTOCOL(TALLY, tally);

#endif
