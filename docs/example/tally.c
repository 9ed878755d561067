/* A server that keeps a total for each word. Nothing in it knows that it will be moved. */
#include "protocol.h"

#include <errno.h>
#include <riffle/component.h>
#include <stdlib.h>
#include <string.h>

#define MOST_ENTRIES 1000

DECLARE_HANDLERS(TALLY, endpoint_t);
DEFINE_DISPATCH(TALLY, tally);

struct entry {
    struct entry *next;
    uint32_t total;
    char word[];
};

static struct entry *entries;
static size_t entry_count;

static struct entry *entry_for(const char *word)
{
    for (struct entry *entry = entries; entry != NULL; entry = entry->next) {
        if (strcmp(entry->word, word) == 0) {
            return entry;
        }
    }
    size_t size = strlen(word) + 1;
    struct entry *entry = entry_count < MOST_ENTRIES ? calloc(1, sizeof *entry + size) : NULL;
    if (entry != NULL) {
        memcpy(entry->word, word, size);
        entry->next = entries;
        entries = entry;
        entry_count++;
    }
    return entry;
}

int64_t serve_tally_add(endpoint_t sender, const struct tally_add *add, struct buffer buffer)
{
    char word[TALLY_LONGEST_WORD + 1] = {0};

    (void)sender;
    if (buffer.size > TALLY_LONGEST_WORD) {
        return -ENAMETOOLONG;
    }
    int result = buffer_read(buffer, 0, word, buffer.size);
    if (result != 0) {
        return result;
    }
    struct entry *entry = entry_for(word);
    if (entry == NULL) {
        return -ENOMEM;
    }
    entry->total += add->amount;
    return entry->total;
}

static int64_t call(const struct message *request, struct payload *reply)
{
    return tally_dispatch(request->sender, request, reply);
}

const struct component component = {.call = call};
