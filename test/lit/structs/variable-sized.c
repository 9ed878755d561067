// An array whose length varies has room for elements of the randomized size.
// RUN: STRUCTS=padding=absolute:100:200 %build_structs %t %s && %t
#include <assert.h>

struct pair { int first, second; };

int main(int argc, char **argv)
{
    struct pair pairs[argc + 2];
    assert(sizeof pairs[0] > 200 && sizeof pairs == 3 * sizeof(struct pair));
    assert((long)&pairs[2].first - (long)&pairs[0].first == 2 * sizeof(struct pair));
}
