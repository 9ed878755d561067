/*
 * Three versions of one component's state. The second differs from the first only in safe ways. The
 * third has one unsafe change of each kind, and a handler for them all; it declines the one that
 * $DECLINE names. Other macros each add a change that no handler may take.
 */
#include "test/lit/migrate/Inputs/versions.h"

#include <riffle/component.h>
#include <stdlib.h>
#include <string.h>

#if VERSION == 1
#define BY_VERSION(first, second, third) first
#elif VERSION == 2
#define BY_VERSION(first, second, third) second
#else
#define BY_VERSION(first, second, third) third
#endif
#define WIDER(first, later)  BY_VERSION(first, later, later)
#define UNSAFE(first, third) BY_VERSION(first, first, third)

#ifndef REGION_RECORDS
#define REGION_RECORDS 4
#endif
#ifndef BULK_NUMBER
#define BULK_NUMBER uint16_t
#endif
#ifndef TAIL_NUMBER
#define TAIL_NUMBER WIDER(int16_t, int32_t)
#endif

#define ITEMS 100

#define EXPECT(condition)                                                                          \
    if (!(condition)) {                                                                            \
        return #condition;                                                                         \
    }

#if VERSION == 1
enum shape { ROUND = 1, SQUARE, SHAPES };
#elif VERSION == 2
enum shape { ROUND = 1, SQUARE, STAR, SHAPES };
#else
enum shape { ROUND = 1, STAR, SQUARE, SHAPES };
#endif

struct inner {
    WIDER(uint8_t, uint64_t) small;
    char label[WIDER(4, 12)];
};

struct item {
#if VERSION > 1
    uint64_t added;
#endif
    struct item *next;
#if VERSION == 1
    uint64_t dropped;
#endif
    WIDER(uint32_t, uint64_t) total;
    WIDER(int8_t, int64_t) negative;
    WIDER(uint16_t, int32_t) now_signed;
    int bits : WIDER(3, 9);
    unsigned same_bits : 5;
    WIDER(uint32_t, uint64_t) * own_total;
    char *own_label;
    struct inner inner[WIDER(2, 3)];
    TAIL_NUMBER tail[];
};

struct figure {
    enum shape shape;
#ifndef COLOUR_IN_UNION
    int colour;
#endif
    union {
#ifdef COLOUR_IN_UNION
        int colour RIFFLE_WHEN(shape, SHAPES);
#endif
        struct item *item RIFFLE_WHEN(shape, ROUND);
        WIDER(int32_t, int64_t) side RIFFLE_WHEN(shape, SQUARE);
#if VERSION > 1
        char *name RIFFLE_WHEN(shape, STAR);
#endif
    } as;
};

struct RIFFLE_PINNED header {
#if VERSION > 1
    uint32_t before;
#endif
    uint32_t first;
};

struct risky {
    UNSAFE(uint32_t, uint16_t) narrowed;
    UNSAFE(int32_t, uint64_t) unsigned_now;
    UNSAFE(uint32_t, int32_t) signed_now;
    UNSAFE(uint64_t, char *) other_kind;
    unsigned few_bits : UNSAFE(6, 4);
    char shorter[UNSAFE(8, 4)];
    uint8_t grid[2][UNSAFE(2, 4)];
    union {
        uint32_t whole;
        UNSAFE(uint16_t, int8_t) part;
    } bytes;
    uint32_t UNSAFE(old_name, new_name);
};

struct RIFFLE_PINNED record {
    uint32_t key;
    BULK_NUMBER length;
};

static struct item *items;
static struct figure round_one;
static struct figure square_one;
static struct header header;
static struct header *whole_header;
static uint32_t *first_of_header;
static WIDER(int16_t, int64_t) levels[WIDER(3, 5)];
static WIDER(int16_t, int64_t) * last_level;
static const char *literal;
static int (*function)(void);
static struct record *records;

static struct risky risky;
static const uint16_t table[] = {1, 2, UNSAFE(3, )};
static const uint16_t *to_kept_row;
static const uint16_t *to_last_row;
static void *to_member;
static void *to_variable;
static int (*to_function)(void);
static UNSAFE(uint16_t, uint32_t) * numbers;

#if VERSION == 1
struct obsolete {
    struct obsolete *next;
    int number;
};
static struct obsolete *obsolete;
#else
static int fresh = 7;
#endif

#if VERSION < 3
static int doomed;

static int doomed_function(void)
{
    return doomed;
}
#endif

static int version(void)
{
    return VERSION;
}

static void make_item(int number)
{
    struct item *item = calloc(1, sizeof *item + (2 * sizeof item->tail[0]));

    item->next = items;
    item->total = UINT32_MAX - number;
    item->negative = -number;
    item->now_signed = UINT16_MAX;
    item->bits = -3;
    item->same_bits = 21;
    item->own_total = &item->total;
    item->own_label = &item->inner[1].label[1];
    item->inner[1].small = 200;
    memcpy(item->inner[1].label, "abc", 4);
    item->tail[1] = -number;
    items = item;
}

void versions_make(void)
{
    for (int number = 0; number < ITEMS; number++) {
        make_item(number);
    }
    round_one.shape = ROUND;
    round_one.as.item = items;
    square_one.shape = SQUARE;
    square_one.as.side = -5;
    header.first = 11;
    whole_header = &header;
    first_of_header = &header.first;
    levels[2] = -300;
    last_level = &levels[2];
    literal = "kept";
    to_kept_row = &table[1];
    function = version;
    records = component_bulk(REGION_RECORDS * sizeof *records);
    records[1].key = 99;
    numbers = calloc(2, sizeof *numbers);
#if VERSION == 1
    obsolete = calloc(1, sizeof *obsolete);
    obsolete->next = obsolete;
#endif
#if VERSION < 3
    risky.narrowed = 1234;
    risky.few_bits = 9;
    risky.old_name = 77;
    memcpy(risky.shorter, "1234567", 8);
    to_member = &risky.old_name;
    to_variable = &doomed;
    to_last_row = &table[2];
    to_function = doomed_function;
#endif
}

static const char *check_item(const struct item *item, int number)
{
    EXPECT(item->total == UINT32_MAX - number && item->negative == -number);
    EXPECT(item->now_signed == UINT16_MAX && item->bits == -3 && item->same_bits == 21);
    EXPECT(item->own_total == &item->total && item->own_label == &item->inner[1].label[1]);
    EXPECT(item->inner[1].small == 200 && strcmp(item->inner[1].label, "abc") == 0);
    EXPECT(item->tail[0] == 0 && item->tail[1] == -number);
#if VERSION > 1
    EXPECT(item->added == UNSAFE(0, item->total) && item->inner[2].small == 0);
#endif
    return NULL;
}

const char *versions_check(void)
{
    int number = ITEMS;

    for (const struct item *item = items; item != NULL; item = item->next) {
        const char *failure = check_item(item, --number);
        if (failure != NULL) {
            return failure;
        }
    }
    EXPECT(number == 0 && round_one.as.item == items);
    EXPECT(square_one.shape == SQUARE && square_one.as.side == -5);
    EXPECT(whole_header == &header && first_of_header == &header.first && header.first == 11);
    EXPECT(last_level == &levels[2] && levels[2] == -300);
    EXPECT(strcmp(literal, "kept") == 0 && function() == VERSION && records[1].key == 99);
    EXPECT(to_kept_row == &table[1] && to_last_row == UNSAFE(&table[2], NULL));
    EXPECT(risky.narrowed == 1234 && risky.few_bits == 9);
#if VERSION > 1
    EXPECT(fresh == UNSAFE(7, 1234) && levels[4] == 0);
#endif
#if VERSION == 3
    EXPECT(risky.new_name == 77 && to_function == version && memcmp(risky.shorter, "1234", 4) == 0);
    EXPECT(risky.other_kind == (char *)items && to_member == NULL && to_variable == NULL);
#endif
    return NULL;
}

#if VERSION == 3
static bool is(const struct update_change *change, const char *name)
{
    return strcmp(change->name, name) == 0;
}

static bool convert_number(const struct update_change *change, const char *source)
{
    int64_t number;
    bool is_found = update_old_number(source, &number);

    memcpy(change->to, &number, change->size);
    return is_found;
}

bool versions_convert(const struct update_change *change)
{
    const char *declined = getenv("DECLINE");

    if (declined != NULL && is(change, declined)) {
        return false;
    }
    if (is(change, "item.added")) {
        return convert_number(change, "item.total");
    }
    if (is(change, "risky.new_name")) {
        return convert_number(change, "risky.old_name");
    }
    if (is(change, "fresh")) {
        return convert_number(change, "risky.narrowed");
    }
    if (is(change, "risky.narrowed") || is(change, "risky.few_bits") || is(change, "figure.side")) {
        return convert_number(change, "");
    }
    if (is(change, "risky.shorter")) {
        return update_old_bytes("", change->to, change->size) == 8;
    }
    if (is(change, "risky.other_kind")) {
        void *unused;
        return !update_old_pointer("to_variable", &unused) && !update_old_pointer("", &unused) &&
               update_old_pointer("items", change->to);
    }
    if (is(change, "figure.shape")) {
        *(enum shape *)change->to = SQUARE;
    } else if (is(change, "to_function")) {
        *(int (**)(void))change->to = version;
    } else if (change->to != NULL) {
        memset(change->to, 0, change->size);
    }
    return true;
}
#endif

void versions_damage(void)
{
    levels[2] /= 2;
}
