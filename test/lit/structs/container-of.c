// No spelling of container_of pins anything, not even a first member.
// RUN: for form in PLAIN LINUX OLD_LINUX INTEGER BSD NULL_BASED CHECKED; do \
// RUN:     %build_structs %t -D$form %s | FileCheck %s && %t || exit; done
// CHECK-DAG: "link": {{.*}}"randomized", "pinned_members": 0
// CHECK-DAG: "item": {{.*}}"randomized", "pinned_members": 0
#include <assert.h>
#include <stddef.h>
#include <stdint.h>

#if defined PLAIN
#define container_of(p, T, m) ((T *)((char *)(p) - offsetof(T, m)))
#elif defined LINUX
#define container_of(p, T, m) ({ \
    void *__mptr = (void *)(p); \
    _Static_assert(__builtin_types_compatible_p(typeof(*(p)), typeof(((T *)0)->m)), ""); \
    ((T *)(__mptr - offsetof(T, m))); })
#elif defined OLD_LINUX
#define container_of(p, T, m) ({ \
    const typeof(((T *)0)->m) *__mptr = (p); \
    (T *)((char *)__mptr - offsetof(T, m)); })
#elif defined INTEGER
#define container_of(p, T, m) ((T *)((uintptr_t)(p) - offsetof(T, m)))
#elif defined BSD
#define container_of(p, T, m) ({ \
    const volatile __typeof(((T *)0)->m) *__x = (p); \
    ((T *)(uintptr_t)(const volatile void *)((const volatile char *)__x - offsetof(T, m))); })
#elif defined NULL_BASED
#define container_of(p, T, m) ((T *)((char *)(p) - (size_t)&((T *)0)->m))
#elif defined CHECKED
#define container_of(p, T, m) \
    ((void)sizeof((p) == &((T *)0)->m), (T *)((char *)(1 ? (p) : &((T *)0)->m) - offsetof(T, m)))
#endif

struct link { char colour; struct link *next, *previous; };
struct item { long key; struct link link; long value; };

static long value_of(struct link *link)
{
    return container_of(link, struct item, link)->value;
}

// What is done with the result still counts.
// CHECK-DAG: "dumped": {{.*}}"pinned"{{.*}}indexed like an array (container-of.c:[[@LINE+2]],
struct dumped { long first, second; struct link *link; };
static long second_word(const void *words) { return ((const long *)words)[1]; }

int main(void)
{
    struct item item = {.value = 7};
    assert(value_of(&item.link) == 7);

    struct dumped dumped = {1, 2};
    assert(second_word(container_of(&dumped.link, struct dumped, link)) == 2);
}
