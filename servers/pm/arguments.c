/*
 * The strings that exec passes on. They always match their counts, begin with a program's name, and
 * fit PM_ARGUMENT_BYTES together with their pointers.
 */
#include "servers/pm/loader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

static bool is_too_big(uint64_t size, uint64_t count)
{
    return size + count * sizeof(uint64_t) > PM_ARGUMENT_BYTES;
}

static bool holds_strings(const char *strings, size_t size, uint64_t count)
{
    uint64_t found = 0;
    for (size_t index = 0; index < size; index++) {
        found += strings[index] == '\0';
    }
    return found == count && strings[size - 1] == '\0';
}

int arguments_receive(struct arguments *arguments, const struct pm_exec *counts,
                      struct buffer strings)
{
    /* Programs take argv[0] for granted, so an empty one stands in for none. */
    size_t added = counts->argument_count == 0 ? 1 : 0;
    size_t size = added + strings.size;
    uint64_t count = added + counts->argument_count + counts->environment_count;
    if (is_too_big(size, count)) {
        return -E2BIG;
    }
    if (size == 0) {
        return -EINVAL;
    }
    arguments->strings = malloc(size);
    if (arguments->strings == NULL) {
        return -ENOMEM;
    }
    arguments->size = size;
    arguments->argument_count = counts->argument_count + (uint32_t)added;
    arguments->environment_count = counts->environment_count;
    arguments->strings[0] = '\0';
    int error =
        strings.size == 0 ? 0 : buffer_read(strings, 0, arguments->strings + added, strings.size);
    if (error != 0) {
        return error;
    }
    return holds_strings(arguments->strings, size, count) ? 0 : -EINVAL;
}

static int replace_name(struct arguments *arguments, const char *const *words, uint32_t count)
{
    size_t name_size = strlen(arguments->strings) + 1;
    size_t size = arguments->size - name_size;
    for (uint32_t index = 0; index < count; index++) {
        size += strlen(words[index]) + 1;
    }
    uint32_t argument_count = arguments->argument_count - 1 + count;
    if (is_too_big(size, argument_count + arguments->environment_count)) {
        return -E2BIG;
    }
    char *strings = malloc(size);
    if (strings == NULL) {
        return -ENOMEM;
    }
    char *end = strings;
    for (uint32_t index = 0; index < count; index++) {
        size_t word_size = strlen(words[index]) + 1;
        memcpy(end, words[index], word_size);
        end += word_size;
    }
    memcpy(end, arguments->strings + name_size, arguments->size - name_size);
    free(arguments->strings);
    arguments->strings = strings;
    arguments->size = size;
    arguments->argument_count = argument_count;
    return 0;
}

/* As on Linux, all that follows the interpreter's path is one argument. */
int arguments_for_script(struct arguments *arguments, char *line, char path[VFS_PATH_SIZE])
{
    size_t length = strlen(line);
    while (length > 0 && strchr(BLANKS, line[length - 1]) != NULL) {
        line[--length] = '\0';
    }
    char *interpreter = line + strspn(line, BLANKS);
    char *interpreter_end = interpreter + strcspn(interpreter, BLANKS);
    char *option = interpreter_end + strspn(interpreter_end, BLANKS);
    if (interpreter == interpreter_end) {
        return -ENOEXEC;
    }
    *interpreter_end = '\0';

    const char *words[3] = {interpreter};
    uint32_t count = 1;
    if (*option != '\0') {
        words[count++] = option;
    }
    words[count++] = path;
    int error = replace_name(arguments, words, count);
    if (error == 0) {
        memcpy(path, interpreter, strlen(interpreter) + 1);
    }
    return error;
}
