/*
 * The operators new and delete. They tell the heap which of them made an object and which releases
 * it, so that it can report a mismatch.
 *
 * A program may replace any of them, or malloc, and then it rightly pairs its own with ours. In
 * such a program they do just what the standard says: each calls a simpler one, down to malloc and
 * free.
 */
#include <atomic>
#include <cstdlib>
#include <new>
#include <type_traits>

extern "C" {
#include "libc/heap/family.h"
}

using std::align_val_t;
using std::nothrow_t;

namespace
{

constexpr size_t usual_alignment = 0;

bool are_all_ours();

bool is_checked()
{
    enum Answer : char {
        Unknown,
        No,
        Yes
    };
    static constinit std::atomic<Answer> known = Unknown;

    Answer answer = known.load(std::memory_order_relaxed);
    if (answer == Unknown) {
        answer = are_all_ours() && __heap_tells_families() ? Yes : No;
        known.store(answer, std::memory_order_relaxed);
    }
    return answer == Yes;
}

void *try_malloc(size_t alignment, size_t size)
{
    size = size == 0 ? 1 : size; // a program's own malloc may answer zero with null
    if (alignment <= alignof(std::max_align_t)) {
        return std::malloc(size);
    }
    size_t whole = (size + alignment - 1) & ~(alignment - 1);
    return whole < size ? nullptr : std::aligned_alloc(alignment, whole);
}

void *allocate(heap_family family, size_t alignment, size_t size)
{
    for (;;) {
        void *object =
            is_checked() ? __heap_new(family, alignment, size) : try_malloc(alignment, size);
        if (object != nullptr) {
            return object;
        }
        std::new_handler make_room = std::get_new_handler();
        if (make_room == nullptr) {
            throw std::bad_alloc();
        }
        make_room();
    }
}

template <typename Allocation> void *null_if_thrown(Allocation allocation) noexcept
{
    try {
        return allocation();
    } catch (...) {
        return nullptr;
    }
}

template <typename Unchecked>
void release(heap_family family, void *object, size_t size, Unchecked unchecked) noexcept
{
    if (is_checked()) {
        __heap_delete(family, object, size);
    } else {
        unchecked();
    }
}

} // namespace

// Each operator is a weak alias of one of these, so its address tells whether it was replaced.
extern "C" {

void *__new(size_t size)
{
    return allocate(FAMILY_NEW, usual_alignment, size);
}

void *__new_aligned(size_t size, align_val_t alignment)
{
    return allocate(FAMILY_NEW, static_cast<size_t>(alignment), size);
}

void *__new_array(size_t size)
{
    return is_checked() ? allocate(FAMILY_NEW_ARRAY, usual_alignment, size) : operator new(size);
}

void *__new_array_aligned(size_t size, align_val_t alignment)
{
    return is_checked() ? allocate(FAMILY_NEW_ARRAY, static_cast<size_t>(alignment), size)
                        : operator new(size, alignment);
}

void *__new_nothrow(size_t size, const nothrow_t &) noexcept
{
    return null_if_thrown([=] { return operator new(size); });
}

void *__new_aligned_nothrow(size_t size, align_val_t alignment, const nothrow_t &) noexcept
{
    return null_if_thrown([=] { return operator new(size, alignment); });
}

void *__new_array_nothrow(size_t size, const nothrow_t &) noexcept
{
    return null_if_thrown([=] { return operator new[](size); });
}

void *__new_array_aligned_nothrow(size_t size, align_val_t alignment, const nothrow_t &) noexcept
{
    return null_if_thrown([=] { return operator new[](size, alignment); });
}

void __delete(void *object) noexcept
{
    release(FAMILY_NEW, object, HEAP_SIZE_UNTOLD, [=] { std::free(object); });
}

void __delete_aligned(void *object, align_val_t) noexcept
{
    release(FAMILY_NEW, object, HEAP_SIZE_UNTOLD, [=] { std::free(object); });
}

void __delete_sized(void *object, size_t size) noexcept
{
    release(FAMILY_NEW, object, size, [=] { operator delete(object); });
}

void __delete_sized_aligned(void *object, size_t size, align_val_t alignment) noexcept
{
    release(FAMILY_NEW, object, size, [=] { operator delete(object, alignment); });
}

void __delete_array(void *object) noexcept
{
    release(FAMILY_NEW_ARRAY, object, HEAP_SIZE_UNTOLD, [=] { operator delete(object); });
}

void __delete_array_aligned(void *object, align_val_t alignment) noexcept
{
    release(FAMILY_NEW_ARRAY, object, HEAP_SIZE_UNTOLD,
            [=] { operator delete(object, alignment); });
}

void __delete_array_sized(void *object, size_t size) noexcept
{
    release(FAMILY_NEW_ARRAY, object, size, [=] { operator delete[](object); });
}

void __delete_array_sized_aligned(void *object, size_t size, align_val_t alignment) noexcept
{
    release(FAMILY_NEW_ARRAY, object, size, [=] { operator delete[](object, alignment); });
}

void __delete_nothrow(void *object, const nothrow_t &) noexcept
{
    operator delete(object);
}

void __delete_aligned_nothrow(void *object, align_val_t alignment, const nothrow_t &) noexcept
{
    operator delete(object, alignment);
}

void __delete_array_nothrow(void *object, const nothrow_t &) noexcept
{
    operator delete[](object);
}

void __delete_array_aligned_nothrow(void *object, align_val_t alignment, const nothrow_t &) noexcept
{
    operator delete[](object, alignment);
}

} // extern "C"

#define EACH_NEW(ROW)                                                                              \
    ROW(__new, operator new, (size_t))                                                             \
    ROW(__new_aligned, operator new, (size_t, align_val_t))                                        \
    ROW(__new_array, operator new[], (size_t))                                                     \
    ROW(__new_array_aligned, operator new[], (size_t, align_val_t))                                \
    ROW(__new_nothrow, operator new, (size_t, const nothrow_t &) noexcept)                         \
    ROW(__new_aligned_nothrow, operator new, (size_t, align_val_t, const nothrow_t &) noexcept)    \
    ROW(__new_array_nothrow, operator new[], (size_t, const nothrow_t &) noexcept)                 \
    ROW(__new_array_aligned_nothrow, operator new[],                                               \
        (size_t, align_val_t, const nothrow_t &) noexcept)

#define EACH_DELETE(ROW)                                                                           \
    ROW(__delete, operator delete, (void *))                                                       \
    ROW(__delete_aligned, operator delete, (void *, align_val_t))                                  \
    ROW(__delete_sized, operator delete, (void *, size_t))                                         \
    ROW(__delete_sized_aligned, operator delete, (void *, size_t, align_val_t))                    \
    ROW(__delete_array, operator delete[], (void *))                                               \
    ROW(__delete_array_aligned, operator delete[], (void *, align_val_t))                          \
    ROW(__delete_array_sized, operator delete[], (void *, size_t))                                 \
    ROW(__delete_array_sized_aligned, operator delete[], (void *, size_t, align_val_t))            \
    ROW(__delete_nothrow, operator delete, (void *, const nothrow_t &))                            \
    ROW(__delete_aligned_nothrow, operator delete, (void *, align_val_t, const nothrow_t &))       \
    ROW(__delete_array_nothrow, operator delete[], (void *, const nothrow_t &))                    \
    ROW(__delete_array_aligned_nothrow, operator delete[], (void *, align_val_t, const nothrow_t &))

#define DEFINE_NEW(own, name, parameters) [[gnu::weak, gnu::alias(#own)]] void *name parameters;
#define DEFINE_DELETE(own, name, parameters)                                                       \
    [[gnu::weak, gnu::alias(#own)]] void name parameters noexcept;

EACH_NEW(DEFINE_NEW)
EACH_DELETE(DEFINE_DELETE)

namespace
{

bool are_all_ours()
{
    bool are_ours = true;
#define COMPARE(own, name, parameters) are_ours &= &(own) == static_cast<decltype(&(own))>(&(name));
    EACH_NEW(COMPARE)
    EACH_DELETE(COMPARE)
    return are_ours;
}

} // namespace
