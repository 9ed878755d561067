/* The rand48 family, whose sequence POSIX fixes. Its state carries over from case to case. */
#include "cases.h"

void random_case(void)
{
    unsigned short words[7];
    for (size_t index = 0; index < COUNT_OF(words); index++) {
        words[index] = (unsigned short)any_word();
        printf("%x ", words[index]);
    }
    size_t seeding = below(4);
    printf("%zu =>", seeding);
    if (seeding == 0) {
        srand48((long)any_integer());
    } else if (seeding == 1) {
        const unsigned short *old = seed48(words);
        printf(" %x %x %x", old[0], old[1], old[2]);
    } else if (seeding == 2) {
        lcong48(words);
    }
    show_real(drand48());
    printf(" %ld", lrand48());
    printf(" %ld", mrand48());
    show_real(erand48(words));
    printf(" %ld", nrand48(words));
    printf(" %ld", jrand48(words));
    printf(" %x %x %x", words[0], words[1], words[2]);
}
