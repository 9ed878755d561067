/* Pieces of text that are not copied and need no NUL, for boot options and manifests. */
#ifndef RIFFLE_WORDS_H
#define RIFFLE_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct word {
    const char *text;
    size_t length;
};

struct word word_of(const char *string);
bool word_is(struct word word, const char *string);

/* Takes the next run of characters that aren't white space off `rest`. False if there is none. */
bool word_next(struct word *rest, struct word *word);

/* Returns what stands before the first `separator`, or all, and leaves what follows in `rest`. */
struct word word_split(struct word *rest, char separator);

/* Each is false unless the whole word is right and its value fits. */
bool word_to_digits(struct word word, unsigned base, uint64_t *number);
bool word_to_number(struct word word, uint64_t *number); /* decimal, or hexadecimal after 0x */
bool word_to_size(struct word word, uint64_t *bytes);    /* with K, M or G, or without */
bool word_to_period(struct word word, uint64_t *ns);     /* 100ms, 1s, 5m; off is zero */

#endif
