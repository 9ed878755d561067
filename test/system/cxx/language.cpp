/* Whatever in C++ needs the linker, the loader or the placer to get something right. */
#include "shared.h"
#include "test/check.h"

#include <alloca.h>
#include <pthread.h>
#include <stdexcept>
#include <stdint.h>
#include <typeinfo>

/* Keeps the optimizer from knowing a value, and an object from living in registers. */
template <typename Value> static Value hidden(Value value)
{
    asm volatile("" : "+m"(value) : : "memory");
    return value;
}

template <typename Action> static int code_thrown_by(Action action)
{
    try {
        action();
    } catch (const Failure &failure) {
        return failure.code;
    }
    return -1;
}

/* A frame with one of these is randomized, and calls into it are padded. */
struct Guard {
    char text[40];
    int &intact;

    explicit Guard(int &intact) : intact(intact)
    {
        strcpy(hidden(+text), "as it was");
    }

    ~Guard()
    {
        intact += strcmp(hidden(+text), "as it was") == 0;
    }
};

[[gnu::noinline]] static void descend(int depth, int &intact)
{
    Guard guard(intact);
    if (depth == 0) {
        throw Failure{42};
    }
    descend(depth - 1, intact);
}

TEST(an_exception_destroys_each_frame_on_its_way)
{
    int intact = 0;
    CHECK_EQUAL(code_thrown_by([&] { descend(hidden(20), intact); }), 42);
    CHECK_EQUAL(intact, 21);
}

/* The last two arguments go on the stack. */
[[gnu::noinline]] long throw_if_odd(long round, long, long, long, long, long, long, long *frame)
{
    int intact = 0;
    Guard guard(intact);
    *frame = (long)__builtin_frame_address(0);
    if (round % 2 != 0) {
        throw round;
    }
    return round;
}

TEST(a_loop_that_catches_keeps_its_registers_and_its_stack)
{
    const long most_padding = 240;
    long returned = 0;
    long thrown = 0;
    long first_frame = 0;
    for (long round = 0; round < hidden(100); round++) {
        long frame;
        try {
            returned += hidden(&throw_if_odd)(round, 0, 0, 0, 0, 0, 0, &frame);
        } catch (long value) {
            thrown += value;
        }
        first_frame = round == 0 ? frame : first_frame;
        CHECK(labs(frame - first_frame) <= most_padding);
    }
    CHECK(returned == 2450 && thrown == 2500);
}

TEST(a_realigned_frame_whose_size_varies_catches)
{
    alignas(256) char aligned[256] = "aligned";
    char *varying = strcpy((char *)alloca(hidden(100)), "varying");
    int intact = 0;
    try {
        descend(hidden(1), intact);
    } catch (const Failure &) {
        CHECK_EQUAL((uintptr_t)hidden(+aligned) % 256, 0);
        CHECK_STRING(aligned, "aligned");
        CHECK_STRING(hidden(varying), "varying");
    }
    CHECK_EQUAL(intact, 2);
}

static int refuse_to_compare(const void *, const void *)
{
    throw Failure{5};
}

TEST(an_exception_passes_through_the_c_library)
{
    int items[] = {3, 1, 2};
    auto compare = hidden(&refuse_to_compare);
    CHECK_EQUAL(code_thrown_by([&] { qsort(items, 3, sizeof *items, compare); }), 5);
    CHECK_EQUAL(code_thrown_by([&] { hidden(bsearch(items, items, 3, sizeof *items, compare)); }),
                5);
}

TEST(an_exception_is_thrown_again_and_matched_by_its_base)
{
    const char *caught = "nothing";
    try {
        try {
            throw std::out_of_range("too far");
        } catch (const std::runtime_error &) {
            caught = "another class";
        } catch (...) {
            throw;
        }
    } catch (const std::logic_error &error) {
        caught = strcmp(error.what(), "too far") == 0 ? "its base" : "another text";
    }
    CHECK_STRING(caught, "its base");
}

struct Shape {
    virtual ~Shape() = default;
    virtual int corners() const = 0;
};

struct Named : virtual Shape {
    int plain_one() const
    {
        return 1;
    }

    int plain_two() const
    {
        return 2;
    }
};

struct Square : virtual Shape {
    int corners() const override
    {
        return 4;
    }
};

struct NamedSquare : Named, Square {
};

TEST(virtual_calls_and_types_at_run_time)
{
    Shape *shape = hidden<Shape *>(new NamedSquare);
    CHECK_EQUAL(shape->corners(), 4);
    CHECK(typeid(*shape) == typeid(NamedSquare));
    CHECK(dynamic_cast<Named *>(dynamic_cast<Square *>(shape)) != nullptr);
    delete shape;
    Square square;
    CHECK(dynamic_cast<Named *>(hidden<Shape *>(&square)) == nullptr);
}

/* At an odd address, a plain one would be taken for a virtual one. */
TEST(pointers_to_member_functions)
{
    NamedSquare object;
    int (NamedSquare::*methods[])()
        const = {&Named::plain_one, &Named::plain_two, &Square::corners};
    int digits = 0;
    for (auto method : methods) {
        digits = digits * 10 + (object.*hidden(method))();
    }
    CHECK_EQUAL(digits, 124);
}

int construction_order;

template <int Digit> struct Constructed {
    Constructed()
    {
        construction_order = hidden(construction_order) * 10 + Digit;
    }
};
static Constructed<4> last;
[[gnu::init_priority(300)]] static Constructed<3> third;
[[gnu::init_priority(101)]] static Constructed<1> first;

TEST(constructors_of_all_files_run_by_priority)
{
    CHECK_EQUAL(construction_order, 1234);
}

TEST(all_files_share_one_copy_of_what_is_inline)
{
    CHECK_EQUAL(count_or_throw(false), 1);
    CHECK_EQUAL(count_or_throw_elsewhere(false), 102);
    CHECK_EQUAL(code_thrown_by([] { count_or_throw_elsewhere(true); }), 2);
    CHECK(per_thread_elsewhere() == &per_thread<int>);
}

static int destroyed;

struct Tally {
    int count = hidden(10);

    ~Tally()
    {
        __atomic_fetch_add(&destroyed, count, __ATOMIC_RELAXED);
    }
};
static thread_local Tally tally;

static void *throw_in_turns(void *)
{
    for (int round = 0; round < 5; round++) {
        try {
            throw Failure{per_thread<int> ++};
        } catch (const Failure &failure) {
            sched_yield();
            CHECK_EQUAL(code_thrown_by([] { throw; }), failure.code);
            tally.count += failure.code;
        }
    }
    return nullptr;
}

TEST(each_thread_has_its_own_variables_and_exceptions)
{
    pthread_t threads[3];
    for (pthread_t &thread : threads) {
        CHECK_EQUAL(pthread_create(&thread, nullptr, throw_in_turns, nullptr), 0);
    }
    for (pthread_t thread : threads) {
        CHECK_EQUAL(pthread_join(thread, nullptr), 0);
    }
    CHECK_EQUAL(destroyed, 3 * (10 + 7 + 8 + 9 + 10 + 11));
    CHECK_EQUAL(per_thread<int>, 7);
}
