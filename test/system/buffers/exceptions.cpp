// `exceptions CASE buggy` misses a local around an exception. `exceptions CASE legal` is its twin.
#include <array>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace
{

constexpr long size = 13;
volatile int isBuggy;
char *volatile escaped;

void poke(char *object, long offset)
{
    escaped = object;
    *static_cast<volatile char *>(escaped + offset) = 1;
}

struct Guard {
    char text[size];

    ~Guard()
    {
        poke(text, size - 1 + isBuggy);
    }
};

[[gnu::noinline]] void throwPastLocal()
{
    char buffer[size];
    poke(buffer, 0);
    throw std::runtime_error("thrown");
}

[[gnu::noinline]] void throwPastGuard()
{
    Guard guard;
    throwPastLocal();
}

void useAfterThrow()
{
    char kept[size];
    try {
        throwPastLocal();
    } catch (const std::exception &) {
        if (isBuggy != 0) {
            *static_cast<volatile char *>(escaped) = 1;
        }
    }
    poke(kept, size - 1);
}

// The library throws from among locals of its own.
void overflowAfterManyThrows()
{
    for (int round = 0; round < 300; round++) {
        try {
            (void)std::stoi("no number");
        } catch (const std::invalid_argument &) {
            continue;
        }
    }
    std::array<char, size> array;
    poke(array.data(), size - 1 + isBuggy);
}

void overflowInDestructor()
{
    try {
        throwPastGuard();
    } catch (const std::exception &) {
        return;
    }
}

template <typename Element> struct Holder {
    static inline Element shared[size];
};

} // namespace

inline char *sharedBetweenFiles()
{
    static char once[size];
    return once;
}

// NOLINTNEXTLINE(bugprone-exception-escape): that would fail the test, as it should
int main(int /*count*/, char **arguments)
{
    std::string name = arguments[1];
    isBuggy = std::string(arguments[2]) == "buggy" ? 1 : 0;
    if (name == "use_after_throw") {
        useAfterThrow();
    } else if (name == "overflow_after_many_throws") {
        overflowAfterManyThrows();
    } else if (name == "overflow_in_destructor") {
        overflowInDestructor();
    } else if (name == "member_overflow") {
        poke(Holder<char>::shared, size - 1 + isBuggy);
    } else {
        poke(sharedBetweenFiles(), size - 1 + isBuggy);
    }
    std::puts("finished");
}
