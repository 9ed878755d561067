/* A program that replaces one of the allocation functions, by REPLACES_*, and counts its calls. */
#include "test/check.h"

#include <new>

static volatile int calls;

#if defined(REPLACES_NEW)
void *operator new(size_t size)
{
    calls = calls + 1;
    return malloc(size);
}
#elif defined(REPLACES_DELETE)
void operator delete(void *object) noexcept
{
    calls = calls + 1;
    free(object);
}
#elif defined(REPLACES_MALLOC)
alignas(16) static char pool[1 << 16];
static size_t used;

void *malloc(size_t size)
{
    calls = calls + 1;
    if (size > sizeof pool - used) {
        return nullptr;
    }
    used += (size + 15) / 16 * 16;
    return pool + used - (size + 15) / 16 * 16;
}

void free(void *)
{
}
#endif

#ifdef REPLACES_NOTHING
constexpr int calls_an_object = 0;
#else
constexpr int calls_an_object = 1;
#endif

struct Counted {
    ~Counted()
    {
    }
};

TEST(each_form_reaches_the_replacement)
{
    int before = calls;
    long *volatile one = new long;
    delete one;
    long *volatile several = new (std::nothrow) long[3];
    delete[] several;
    Counted *volatile counted = new Counted[3];
    delete[] counted;
    CHECK_EQUAL(calls - before, 3 * calls_an_object);
}

#ifndef REPLACES_NEW
TEST(exhaustion_calls_the_handler_and_then_throws)
{
    static int handled;
    const size_t too_much = 1UL << 60;
    std::set_new_handler(
        [] { std::set_new_handler(++handled < 2 ? std::get_new_handler() : nullptr); });
    void *volatile object = nullptr;
    try {
        object = operator new(too_much);
    } catch (const std::bad_alloc &) {
        handled += 10;
    }
    CHECK_EQUAL(handled, 12);
    object = operator new[](too_much, std::nothrow);
    CHECK(object == nullptr);
}
#endif
