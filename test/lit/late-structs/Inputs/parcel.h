/* A struct, and ways to write and to read it that nothing can fold. */
#include "expect.h"

struct parcel {
    int weight;
    long sender;
    char class;
    int price;
};

#define PARCEL {11, 22, 33, 44}

static __attribute__((noinline)) int is_whole(const struct parcel *given)
{
    const struct parcel *parcel = HIDDEN(given);
    return parcel->weight == 11 && parcel->sender == 22 && parcel->class == 33 && parcel->price == 44;
}

static __attribute__((noinline)) void pack(struct parcel *given)
{
    struct parcel *parcel = HIDDEN(given);
    parcel->weight = 11;
    parcel->sender = 22;
    parcel->class = 33;
    parcel->price = 44;
}
