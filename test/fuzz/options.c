/* A libFuzzer target. Boot options are refused with a message, or leave settings that are valid. */
#include "kernel/boot/stub.h"

#include <assert.h>
#include <riffle/format.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#define MESSAGE_SIZE 200

struct boot_info boot;

static jmp_buf refused;
static const uint8_t *passed;
static size_t passed_size;

void stub_refuse(const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;

    va_start(arguments, format);
    assert(format_text_list(message, sizeof message, format, arguments) > 0);
    va_end(arguments);
    longjmp(refused, 1);
}

size_t firmware_read(const char *name, void *contents, size_t capacity)
{
    (void)name;
    memset(contents, 0, capacity);
    memcpy(contents, passed, passed_size < capacity ? passed_size : capacity);
    return passed_size;
}

/* Up to a NUL, the input is the boot loader's command line. The rest comes from the firmware. */
int LLVMFuzzerTestOneInput(const uint8_t *text, size_t size)
{
    const struct boot_options *options = &boot.system.options;
    size_t length = strnlen((const char *)text, size);
    char *command_line = strndup((const char *)text, length);

    passed = text + length + (length < size);
    passed_size = size - (size_t)(passed - text);
    if (setjmp(refused) == 0) {
        options_read(command_line);
        assert(options->heap <= HEAP_BOUNDS && options->rerand_period_ns < INT64_MAX);
        assert(options->lifetime_ns < INT64_MAX);
        assert(options->inspect || !options->seeded);
    }
    free(command_line);
    return 0;
}
