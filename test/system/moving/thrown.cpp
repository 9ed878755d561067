// Each test is moved while an exception is on its way. It needs --asr.
#include "moves.h"

#include <pthread.h>

namespace
{

constexpr int threadCount = 3;

struct Base {
    virtual ~Base() = default;
    virtual int value() const = 0;
};

struct Failure : Base {
    int number;

    explicit Failure(int number) : number(number)
    {
    }

    int value() const override
    {
        return number;
    }
};

struct Cleanup {
    void (*action)();

    ~Cleanup()
    {
        action();
    }
};

NOINLINE void throwFrom(int depth, void (*action)())
{
    Cleanup cleanup{action};
    if (depth == 0) {
        throw Failure(7);
    }
    throwFrom(depth - 1, action);
}

int catchFrom(int depth, void (*action)())
{
    int (Base::*volatile member)() const = &Base::value;
    try {
        try {
            throwFrom(depth, action);
        } catch (...) {
            action();
            throw;
        }
    } catch (const Base &failure) {
        return (failure.*member)();
    }
    return 0;
}

void *keepThrowing(void *flag)
{
    while (*static_cast<volatile int *>(flag) == 0) {
        CHECK_EQUAL(catchFrom(5, [] {}), 7);
    }
    return nullptr;
}

} // namespace

TEST(a_move_in_each_destructor_and_handler)
{
    CHECK_EQUAL(catchFrom(2, move_now), 7);
}

TEST(a_move_under_two_exceptions)
{
    CHECK_EQUAL(catchFrom(0, [] { CHECK_EQUAL(catchFrom(0, move_now), 7); }), 7);
}

TEST(threads_that_do_nothing_but_throw)
{
    pthread_t threads[threadCount];
    volatile int *isOver = start_moves();
    for (pthread_t &thread : threads) {
        CHECK_EQUAL(pthread_create(&thread, nullptr, keepThrowing, const_cast<int *>(isOver)), 0);
    }
    for (pthread_t thread : threads) {
        CHECK_EQUAL(pthread_join(thread, nullptr), 0);
    }
    end_moves(isOver);
}
