/* usage: differential FAMILY SEED COUNT. The zone files are in ./zones. */
#include "cases.h"

#include <locale.h>

static const struct {
    const char *name;
    void (*run)(void);
} families[] = {
    {"real", real_case},       {"complex", complex_case}, {"numbers", number_case},
    {"printf", print_case},    {"scanf", scan_case},      {"calendar", calendar_case},
    {"dates", date_text_case}, {"rand48", random_case},   {"wide", wide_case},
    {"streams", stream_case},
};

static uint64_t state;

/* SplitMix64. */
uint64_t any_word(void)
{
    uint64_t word = state += 0x9e3779b97f4a7c15;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

int main(int count, char **arguments)
{
    if (count != 4 || setlocale(LC_CTYPE, "C.UTF-8") == NULL) {
        fputs("usage: differential FAMILY SEED COUNT, with the locale C.UTF-8 there\n", stderr);
        return EXIT_FAILURE;
    }
    for (size_t index = 0; index < COUNT_OF(families); index++) {
        if (strcmp(arguments[1], families[index].name) == 0) {
            state = strtoull(arguments[2], NULL, 10);
            for (long left = atol(arguments[3]); left > 0; left--) {
                families[index].run();
                putchar('\n');
            }
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
