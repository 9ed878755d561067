/* What the tally server answers. Structs in a file of this name are never randomized. */
#ifndef TALLY_PROTOCOL_H
#define TALLY_PROTOCOL_H

#include <riffle/message.h>

#define TALLY_LONGEST_WORD 255

enum tally_request {
    TALLY_ADD = 1, /* buffer 0 is a word; returns its new total */
};

struct tally_add {
    uint32_t amount;
};
DECLARE_PAYLOAD(struct tally_add, 4);

#endif
