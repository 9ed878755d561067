/* Most of the functions on attribute objects differ only in their names and their valid values. */
#ifndef THREAD_ATTRIBUTES_H
#define THREAD_ATTRIBUTES_H

#include <errno.h>
#include <pthread.h>

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, and parts of declarations */

/* `refusal` is an expression in `value`: zero, or the error. */
#define ATTRIBUTE(kind, name, type, member, refusal)                                               \
    int kind##_get##name(const kind##_t *attributes, type *value)                                  \
    {                                                                                              \
        *value = attributes->member;                                                               \
        return 0;                                                                                  \
    }                                                                                              \
    int kind##_set##name(kind##_t *attributes, type value)                                         \
    {                                                                                              \
        int error = (refusal);                                                                     \
        if (error == 0) {                                                                          \
            attributes->member = value;                                                            \
        }                                                                                          \
        return error;                                                                              \
    }                                                                                              \
    _Static_assert(1, "takes the semicolon")

/* The initial values follow, as in an initializer. */
#define ATTRIBUTES(kind, ...)                                                                      \
    int kind##_init(kind##_t *attributes)                                                          \
    {                                                                                              \
        *attributes = (kind##_t){__VA_ARGS__};                                                     \
        return 0;                                                                                  \
    }                                                                                              \
    int kind##_destroy(kind##_t *)                                                                 \
    {                                                                                              \
        return 0;                                                                                  \
    }                                                                                              \
    _Static_assert(1, "takes the semicolon")

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#define FROM_TO(lowest, highest) (value >= (lowest) && value <= (highest) ? 0 : EINVAL)
#define SHARING_ATTRIBUTE(kind)                                                                    \
    ATTRIBUTE(kind, pshared, int, __sharing,                                                       \
              FROM_TO(PTHREAD_PROCESS_PRIVATE, PTHREAD_PROCESS_SHARED))

#endif
