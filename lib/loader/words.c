#include <riffle/words.h>
#include <string.h>

#define MAX_PERIOD_NS (1UL << 62)

struct unit {
    const char *suffix;
    uint64_t scale;
};

struct word word_of(const char *string)
{
    return (struct word){.text = string, .length = strlen(string)};
}

bool word_is(struct word word, const char *string)
{
    return strlen(string) == word.length && memcmp(word.text, string, word.length) == 0;
}

static struct word take(struct word *rest, size_t length)
{
    struct word taken = {.text = rest->text, .length = length};

    rest->text += length;
    rest->length -= length;
    return taken;
}

static bool is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

bool word_next(struct word *rest, struct word *word)
{
    size_t length = 0;

    while (rest->length > 0 && is_space(rest->text[0])) {
        take(rest, 1);
    }
    while (length < rest->length && !is_space(rest->text[length])) {
        length++;
    }
    *word = take(rest, length);
    return length > 0;
}

struct word word_split(struct word *rest, char separator)
{
    size_t length = 0;

    while (length < rest->length && rest->text[length] != separator) {
        length++;
    }
    struct word before = take(rest, length);
    take(rest, rest->length > 0);
    return before;
}

/* Beyond every base for what is no digit. */
static unsigned digit_value(char character)
{
    if (character >= '0' && character <= '9') {
        return (unsigned)(character - '0');
    }
    unsigned letter = (unsigned)((character | ('a' - 'A')) - 'a');
    return letter <= 'z' - 'a' ? 10 + letter : UINT32_MAX;
}

bool word_to_digits(struct word word, unsigned base, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < word.length; i++) {
        unsigned digit = digit_value(word.text[i]);
        if (digit >= base || __builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, digit, number)) {
            return false;
        }
    }
    return word.length > 0;
}

bool word_to_number(struct word word, uint64_t *number)
{
    if (word.length > 2 && memcmp(word.text, "0x", 2) == 0) {
        take(&word, 2);
        return word_to_digits(word, 16, number);
    }
    return word_to_digits(word, 10, number);
}

static bool to_quantity(struct word word, const struct unit *units, uint64_t *quantity)
{
    size_t length = 0;

    while (length < word.length && digit_value(word.text[length]) < 10) {
        length++;
    }
    struct word digits = take(&word, length);
    for (; units->suffix != NULL; units++) {
        if (word_is(word, units->suffix)) {
            return word_to_digits(digits, 10, quantity) &&
                   !__builtin_mul_overflow(*quantity, units->scale, quantity);
        }
    }
    return false;
}

bool word_to_size(struct word word, uint64_t *bytes)
{
    static const struct unit units[] = {
        {"", 1}, {"K", 1UL << 10}, {"M", 1UL << 20}, {"G", 1UL << 30}, {NULL, 0}};

    return to_quantity(word, units, bytes);
}

bool word_to_period(struct word word, uint64_t *ns)
{
    static const struct unit units[] = {
        {"ms", 1000000}, {"s", 1000000000}, {"m", 60000000000}, {NULL, 0}};

    *ns = 0;
    return word_is(word, "off") ||
           (to_quantity(word, units, ns) && *ns != 0 && *ns < MAX_PERIOD_NS);
}
