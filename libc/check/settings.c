#include "libc/check/check.h"
#include "libc/check/watch.h"
#include "libc/posix/moving.h"
#include "libc/report/report.h"

#include <riffle/format.h>
#include <string.h>
#include <unistd.h>

#define VARIABLE     "RIFFLE_CHECK="
#define STATUS_USAGE 2
#define LONGEST_WORD 64 /* that a message repeats */

bool __checks_leaks;

static _Noreturn void refuse(const char *word, size_t length)
{
    char text[REPORT_LINE_SIZE];
    length = format_text(text, sizeof text,
                         "RIFFLE_CHECK: '%.*s' is unknown; use stacks, leaks or all-leaks, with "
                         "commas between them\n",
                         (int)(length < LONGEST_WORD ? length : LONGEST_WORD), word);
    (void)write(STDERR_FILENO, text, length);
    _exit(STATUS_USAGE);
}

static bool is_word(const char *word, size_t length, const char *known)
{
    return length == strlen(known) && memcmp(word, known, length) == 0;
}

/* The system's own tools leave their memory to exit, which must not fail a user's command. */
static void obey(const char *word, size_t length)
{
    if (is_word(word, length, "leaks")) {
        __checks_leaks |= !__startup->is_released;
    } else if (is_word(word, length, "all-leaks")) {
        __checks_leaks = true;
    } else if (is_word(word, length, "stacks")) {
        __heap_is_watched = true;
    } else if (length != 0) {
        refuse(word, length);
    }
    __heap_is_watched |= __checks_leaks;
}

void __check_start(char *const *environment)
{
    while (*environment != NULL && (**environment != VARIABLE[0] ||
                                    strncmp(*environment, VARIABLE, strlen(VARIABLE)) != 0)) {
        environment++;
    }
    if (*environment == NULL) {
        return;
    }
    for (const char *word = *environment + strlen(VARIABLE); *word != '\0';) {
        size_t length = strcspn(word, ",");
        obey(word, length);
        word += length + (word[length] == ',');
    }
    if (__heap_is_watched) {
        __move_refuse(PM_RECORDS_CALLERS);
    }
}
