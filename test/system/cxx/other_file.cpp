/* It is compiled without --asr, as a library from elsewhere would be. */
#include "shared.h"

struct Second {
    Second()
    {
        construction_order = construction_order * 10 + 2;
    }
};
[[gnu::init_priority(200)]] static Second second;

int count_or_throw_elsewhere(bool throws)
{
    return count_or_throw(throws) + 100;
}

int *per_thread_elsewhere()
{
    return &per_thread<int>;
}
