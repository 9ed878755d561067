/* Every shape that an object can have, and every way to allocate one. */
#include "test/migrate/cases.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ITEMS     5
#define ALIGNMENT 256

struct item {
    char tag;
    struct item *previous;
    long value;
};

struct flags {
    bool is_set : 1;
    int negative : 5;
    unsigned : 3;
    unsigned middle : 13;
    void *between;
    uint64_t wide : 57;
    unsigned last : 2;
};

struct bag {
    int count;
    struct item *cursor;
    struct item *end;
    struct item items[];
};

struct text {
    size_t length;
    char mark;
    char bytes[];
};

typedef struct {
    struct {
        int row;
        const char *label;
    };
    union {
        uint32_t word;
        uint8_t bytes[4];
    } plain;
    union {
        struct item *item;
        char *text;
    } either;
} cell;

static struct flags flags[2];
static struct bag *bag;
static struct text *text;
static cell grid[2][3];
static struct item *grown;
static struct item **table;
static void *untyped;
static struct item *wrapped;
static char *copy;
static char *prefix;
static char *nothing;
static struct item *aligned;

/* The optimizer would shrink this to one bit, and split that into two variables. */
static long two_valued;
static struct item splittable;

static void *allocate_or_abort(size_t size)
{
    void *memory = malloc(size);

    if (memory == NULL) {
        __builtin_trap();
    }
    return memory;
}

static void fill(struct item *items, int first, int end)
{
    for (int i = first; i < end; i++) {
        items[i] = (struct item){.tag = (char)('a' + i), .previous = i > 0 ? &items[i - 1] : NULL};
        items[i].value = 100L * i;
    }
}

static bool is_filled(const struct item *items, int count)
{
    for (int i = 0; i < count; i++) {
        if (items[i].tag != 'a' + i || items[i].value != 100L * i ||
            items[i].previous != (i > 0 ? &items[i - 1] : NULL)) {
            return false;
        }
    }
    return true;
}

static void make_allocations(void)
{
    grown = realloc(NULL, sizeof *grown);
    fill(grown, 0, 1);
    grown = realloc(grown, ITEMS * sizeof *grown); /* NOLINT(bugprone-suspicious-realloc-usage) */
    fill(grown, 1, ITEMS);

    table = calloc(2, sizeof *table);
    table[1] = &grown[2];
    untyped = malloc(2 * sizeof(struct item));
    fill(untyped, 0, 2);
    wrapped = allocate_or_abort(ITEMS * sizeof *wrapped);
    fill(wrapped, 0, ITEMS);
    copy = strdup("a copy");
    prefix = strndup("a prefix", 5);
    nothing = calloc(0, 1);
    aligned = aligned_alloc(ALIGNMENT, sizeof *aligned);
    fill(aligned, 0, 1);
}

void shapes_make(void)
{
    flags[1] = (struct flags){
        .is_set = true, .negative = -7, .middle = 0x1234, .wide = 0x123456789abcdef, .last = 2};
    flags[1].between = flags;

    bag = malloc(sizeof *bag + ITEMS * sizeof bag->items[0]);
    bag->count = ITEMS;
    bag->cursor = &bag->items[3];
    bag->end = &bag->items[ITEMS];
    fill(bag->items, 0, ITEMS);

    text = malloc(offsetof(struct text, bytes) + sizeof "tail");
    text->length = sizeof "tail";
    memcpy(text->bytes, "tail", text->length);

    grid[1][2] = (cell){.row = 1, .label = "corner", .plain.word = 0x01020304};
    grid[1][2].either.text = text->bytes;
    two_valued = 77;
    splittable.value = 5;
    splittable.tag = 's';
    make_allocations();
}

const char *shapes_check(void)
{
    CHECK(!flags[0].is_set && flags[0].negative == 0 && flags[0].wide == 0);
    CHECK(flags[1].is_set && flags[1].negative == -7 && flags[1].middle == 0x1234);
    CHECK(flags[1].wide == 0x123456789abcdef && flags[1].last == 2 && flags[1].between == flags);
    CHECK(bag->count == ITEMS && is_filled(bag->items, ITEMS));
    CHECK(bag->cursor == &bag->items[3] && bag->end == &bag->items[ITEMS]);
    CHECK(text->length == sizeof "tail" && strcmp(text->bytes, "tail") == 0);
    CHECK(grid[1][2].row == 1 && strcmp(grid[1][2].label, "corner") == 0);
    CHECK(grid[1][2].plain.bytes[0] == 4 && grid[1][2].either.text == text->bytes);
    CHECK(two_valued == 77 && splittable.value == 5 && splittable.tag == 's');
    CHECK(is_filled(grown, ITEMS) && table[0] == NULL && table[1] == &grown[2]);
    CHECK(is_filled(untyped, 2) && is_filled(wrapped, ITEMS));
    CHECK(is_filled(aligned, 1) && (uintptr_t)aligned % ALIGNMENT == 0);
    CHECK(strcmp(copy, "a copy") == 0 && strcmp(prefix, "a pre") == 0 && nothing != NULL);
    return NULL;
}
