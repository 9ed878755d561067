/*
 * `releases MAKE RELEASE SIZE [TOLD]` makes an object in one way and releases it in another. A
 * sized delete is told the size TOLD. `overflow` and `stale` are releases that touch what they
 * shouldn't.
 */
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string_view>

constexpr std::align_val_t alignment{256};

static void *make(std::string_view how, size_t size)
{
    if (how == "new" || how == "new[]") {
        return how == "new" ? operator new(size) : operator new[](size);
    }
    if (how == "aligned-new" || how == "aligned-new[]") {
        return how == "aligned-new" ? operator new(size, alignment)
                                    : operator new[](size, alignment);
    }
    if (how == "nothrow-new" || how == "nothrow-new[]") {
        return how == "nothrow-new" ? operator new(size, std::nothrow)
                                    : operator new[](size, std::nothrow);
    }
    return std::malloc(size);
}

static void release(std::string_view how, void *object, size_t told)
{
    if (how == "delete") {
        operator delete(object);
    } else if (how == "delete[]") {
        operator delete[](object);
    } else if (how == "sized-delete") {
        operator delete(object, told);
    } else if (how == "sized-delete[]") {
        operator delete[](object, told);
    } else if (how == "aligned-delete") {
        operator delete(object, told, alignment);
    } else if (how == "aligned-delete[]") {
        operator delete[](object, told, alignment);
    } else if (how == "realloc") {
        std::free(std::realloc(object, 2 * told));
    } else if (how == "overflow") {
        static_cast<volatile char *>(object)[told] = 1;
    } else if (how == "stale") {
        operator delete(object);
        *static_cast<volatile char *>(object) = 1;
    } else if (how == "twice") {
        operator delete(object);
        operator delete(object);
    } else {
        std::free(object);
    }
}

int main(int count, char **arguments)
{
    void *object = make(arguments[1], std::atol(arguments[3]));
    release(arguments[2], object, std::atol(arguments[count - 1]));
    std::puts("finished");
}
