#include "userland/common/manager.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void complain_with(const char *format, va_list arguments)
{
    fflush(stdout);
    fprintf(stderr, "%s: ", getprogname());
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void complain(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    complain_with(format, arguments);
    va_end(arguments);
}

void fail(int status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    complain_with(format, arguments);
    va_end(arguments);
    exit(status);
}

void offer_help(char **arguments, const char *usage)
{
    if (take_flag(arguments, "--help") || take_flag(arguments, "-h")) {
        fputs(usage, stdout);
        exit(finish_output(EXIT_SUCCESS));
    }
}

bool take_flag(char **arguments, const char *flag)
{
    char **kept = arguments;
    bool was_there = false;

    for (; *arguments != NULL; arguments++) {
        if (strcmp(*arguments, flag) == 0) {
            was_there = true;
        } else {
            *kept++ = *arguments;
        }
    }
    *kept = NULL;
    return was_there;
}

void expect_end(char **arguments)
{
    if (*arguments != NULL) {
        fail(STATUS_USAGE, "unexpected argument '%s': see --help", *arguments);
    }
}

struct rm_service manager_service(const char *name)
{
    struct rm_service service = {0};

    strlcpy(service.name, name, sizeof service.name);
    return service;
}

int64_t manager_result(int64_t result)
{
    if (result == -EPERM) {
        fail(EXIT_FAILURE, "only root may do that");
    }
    if (result == -EACCES) {
        fail(EXIT_FAILURE, "that needs the boot option inspect=on");
    }
    return result;
}

void manager_statuses(struct statuses *statuses)
{
    int64_t count = ask_rm_status(ENDPOINT_RM, buffer_out(statuses->each, sizeof statuses->each));

    if (count < 0) {
        fail(EXIT_FAILURE, "rm did not answer: %s", strerror((int)-count));
    }
    statuses->count = (size_t)count;
}

void manager_movables(struct movables *movables)
{
    int64_t count = ask_rm_movables(ENDPOINT_RM, buffer_out(movables->each, sizeof movables->each));

    if (count < 0) {
        fail(EXIT_FAILURE, "rm did not answer: %s", strerror((int)-count));
    }
    movables->count = (size_t)count;
}

void manager_check_name(const char *name)
{
    static struct statuses statuses;

    if (name[0] == '-') {
        fail(STATUS_USAGE, "unknown option '%s': see --help", name);
    }
    if (statuses.count == 0) {
        manager_statuses(&statuses);
    }
    for (size_t i = 0; i < statuses.count; i++) {
        if (strcmp(statuses.each[i].name, name) == 0) {
            return;
        }
    }
    fail(STATUS_USAGE, "no component is named '%s': `service list` shows them", name);
}

void print_json_string(const char *text)
{
    putchar('"');
    for (; *text != '\0'; text++) {
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ') {
            printf("\\u%04x", *text);
        } else {
            putchar(*text);
        }
    }
    putchar('"');
}

int finish_output(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fail(EXIT_FAILURE, "could not write the output");
    }
    return status;
}
