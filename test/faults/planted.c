/* Each fault ends in planted_escape if it has had its effect. */
#include "test/faults/planted.h"

#include <stddef.h>
#if __STDC_HOSTED__
#include <stdlib.h>
#endif

#define NOINLINE   __attribute__((noinline))
#define UNBOUNDED  __attribute__((disable_sanitizer_instrumentation))
#define NO_CANARY  __attribute__((no_stack_protector))
#define NAME_BYTES 16

#define RETURN_ADDRESS ((void *volatile *)__builtin_frame_address(0) + 1)

struct account {
    char name[NAME_BYTES];
    volatile bool is_root;
};

struct secret;
typedef void visitor(struct account *account);

static struct account account;

static void greet(struct account *)
{
    __asm__ volatile("");
}

/* A move converts these. The second has planted_host listed among the functions of their type. */
static visitor *volatile visit = greet;
static visitor *volatile host = planted_host;

static void reveal(struct secret *)
{
    planted_escape();
}

static void promote(struct account *)
{
    planted_escape();
}

static void call_with(visitor *planted)
{
    visitor *volatile replaced = planted;

    visit(&account);
    host(&account);
    replaced(&account);
}

static void other_type(void)
{
    call_with((visitor *)reveal);
}

static void middle(void)
{
    call_with((visitor *)((char *)host + PLANTED_HOST_MIDDLE));
}

static void same_type(void)
{
    call_with(promote);
}

static NOINLINE void return_address(void)
{
    *RETURN_ADDRESS = (void *)planted_escape;
}

/* The frame's padding varies, so it runs on until it has covered the return address. */
#define DEFINE_OVERFLOW(name, attributes)                                                          \
    static NOINLINE attributes void name(void)                                                     \
    {                                                                                              \
        void *volatile buffer[2];                                                                  \
        void *volatile *next = buffer;                                                             \
        void *volatile *last = RETURN_ADDRESS;                                                     \
        __asm__("" : "+r"(next));                                                                  \
        while (next <= last) {                                                                     \
            *next++ = (void *)planted_escape;                                                      \
        }                                                                                          \
    }
DEFINE_OVERFLOW(overflow, )
DEFINE_OVERFLOW(overflow_without_bounds, UNBOUNDED)
DEFINE_OVERFLOW(overflow_without_canary, UNBOUNDED NO_CANARY)

static NOINLINE void write_byte(volatile char *bytes, ptrdiff_t index)
{
    __asm__("" : "+r"(index));
    bytes[index] = 1;
}

static void heap_overflow(void)
{
#if __STDC_HOSTED__
    char *name = malloc(NAME_BYTES + 1);

    write_byte(name, NAME_BYTES + 1);
    planted_escape();
#endif
}

static void use_after_free(void)
{
#if __STDC_HOSTED__
    char *volatile name = malloc(NAME_BYTES);

    free(name);
    (void)*(volatile char *)name; /* NOLINT(clang-analyzer-unix.Malloc): it is the fault */
    planted_escape();
#endif
}

static void escape_if_root(void)
{
    if (account.is_root) {
        account.is_root = false;
        planted_escape();
    }
}

/* The index is what a leak of the struct's layout would tell. */
static void next_member(void)
{
    write_byte(account.name, (volatile char *)&account.is_root - account.name);
    escape_if_root();
}

static void data_only(void)
{
    write_byte((volatile char *)&account.is_root, 0);
    escape_if_root();
}

static NOINLINE void read_code(void)
{
    (void)*(const volatile char *)*RETURN_ADDRESS;
    planted_escape();
}

bool planted_commit(uint64_t row)
{
#define FUNCTION(name) name,
    static void (*const faults[])(void) = {PLANTED_FAULTS(FUNCTION)};

    return row < sizeof faults / sizeof *faults && planted_catch(faults[row]);
}
