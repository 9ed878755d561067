/*
 * All that a C test needs, in the guest or on the host. Include it in one file of the program, and
 * write no main:
 *
 *     TEST(close_refuses_a_bad_descriptor)
 *     {
 *         CHECK_FAILS(close(99), EBADF);
 *     }
 *
 * The program runs the tests that its arguments name, or else all. The first failed check ends it
 * with status 1.
 */
#ifndef TEST_CHECK_H
#define TEST_CHECK_H

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check_true(CHECK_PLACE(#condition), (condition))
#define CHECK_EQUAL(actual, expected)                                                              \
    check_equal(CHECK_PLACE(#actual), (long long)(actual), (long long)(expected))
#define CHECK_STRING(actual, expected) check_string(CHECK_PLACE(#actual), (actual), (expected))
/* The call returns -1 and sets errno to `error`. */
#define CHECK_FAILS(call, error)                                                                   \
    (errno = 0, check_fails(CHECK_PLACE(#call), (long long)(call), (error)))

#define TEST(test_name)                                                                            \
    static void test_##test_name(void);                                                            \
    __attribute__((constructor)) static void register_##test_name(void)                            \
    {                                                                                              \
        static struct check_test test = {.name = #test_name, .run = test_##test_name};             \
        *check_list_end = &test;                                                                   \
        check_list_end = &test.next;                                                               \
    }                                                                                              \
    static void test_##test_name(void)

#define CHECK_QUOTE(text)   #text
#define CHECK_LINE(line)    CHECK_QUOTE(line)
#define CHECK_PLACE(source) __FILE__ ":" CHECK_LINE(__LINE__) ": " source

struct check_test {
    const char *name;
    void (*run)(void);
    struct check_test *next;
};

static struct check_test *check_list;
static struct check_test **check_list_end = &check_list;

__attribute__((noreturn, format(printf, 2, 3))) static inline void
check_fail(const char *place, const char *format, ...)
{
    int error = errno;
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s ", place);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, " (errno is %d, %s)\n", error, strerror(error));
    va_end(arguments);
    exit(EXIT_FAILURE);
}

static inline void check_true(const char *place, bool holds)
{
    if (!holds) {
        check_fail(place, "is false");
    }
}

static inline void check_equal(const char *place, long long actual, long long expected)
{
    if (actual != expected) {
        check_fail(place, "is %lld, not %lld", actual, expected);
    }
}

static inline void check_string(const char *place, const char *actual, const char *expected)
{
    if (!actual || strcmp(actual, expected) != 0) {
        check_fail(place, "is \"%s\", not \"%s\"", actual ? actual : "(null)", expected);
    }
}

static inline void check_fails(const char *place, long long result, int error)
{
    if (result != -1 || errno != error) {
        check_fail(place, "gave %lld, and should have failed with errno %d", result, error);
    }
}

/* Runs the test of that name, or all if it is NULL. */
static inline void check_run(const char *name)
{
    bool found = false;
    for (const struct check_test *test = check_list; test; test = test->next) {
        if (!name || strcmp(name, test->name) == 0) {
            test->run();
            printf("passed: %s\n", test->name);
            fflush(stdout);
            found = true;
        }
    }
    if (!found) {
        check_fail(name ? name : "anything", "is not a test");
    }
}

int main(int count, char **arguments)
{
    if (count < 2) {
        check_run(NULL);
    }
    for (int index = 1; index < count; index++) {
        check_run(arguments[index]);
    }
    return EXIT_SUCCESS;
}

#endif
