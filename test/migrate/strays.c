/* Addresses that no move can convert, each in a variable that the rollback must name. */
#include "test/migrate/cases.h"

#include <riffle/annotations.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ARRAYS   64 /* so many that some are neighbours, whatever the heap does */
#define ELEMENTS 4
#define PAST     24
#define FAR      (1UL << 30)
#define SHIFT    4

struct RIFFLE_PINNED entry {
    char tag;
    long values[15];
};

struct link {
    uint64_t number;
    uintptr_t cookie;
    struct entry *target;
    union {
        void *pointer;
        uint64_t number;
    } either RIFFLE_OPAQUE;
};

static struct entry *arrays[ARRAYS];
static char *bulk_start;

static struct entry *one_based;
static char *past_the_end;
static char *far_away;
static char *in_padding;
static char *before_bulk;
static uintptr_t through_local;
static uintptr_t through_union;
static uintptr_t hashed;
static struct link *link;
static uintptr_t *table;
static char bytes[1 + sizeof(struct link)];
static char arena[sizeof(struct link)] __attribute__((aligned));

/* These migrate, though they are made from addresses or look like them. */
static char *freed_cursor;
static size_t distance;
static uint64_t misalignment;
static uint64_t supplied;

static uintptr_t number_of(const void *pointer)
{
    return (uintptr_t)pointer;
}

static void keep(uintptr_t *place, uintptr_t value)
{
    *place = value;
}

static void save(const void *from, size_t size)
{
    memcpy(bytes + 1, from, size);
}

static void (*volatile keeper)(uintptr_t *, uintptr_t) = keep;

void strays_make(char *bulk)
{
    for (size_t i = 0; i < ARRAYS; i++) {
        arrays[i] = calloc(ELEMENTS, sizeof *arrays[i]);
    }
    link = calloc(1, sizeof *link);
    table = calloc(ELEMENTS, sizeof *table);
    bulk_start = bulk;
    distance = number_of(&arrays[0][1]) - number_of(arrays[0]);
    misalignment = number_of(arrays[0]) & (sizeof(long) - 1);
}

void strays_free_text(void)
{
    char *text = malloc(PAST);

    freed_cursor = text + ELEMENTS;
    free(text);
}

const void *strays_object(void)
{
    return arrays[0];
}

void strays_supply(uint64_t number)
{
    supplied = number;
    link->number = number;
}

uint64_t strays_supplied(void)
{
    bool is_whole = link->number == supplied && distance == sizeof(struct entry) &&
                    misalignment == 0 && freed_cursor == NULL;

    return is_whole ? supplied : 0;
}

static void plant_pointers(enum stray stray, struct entry *array)
{
    one_based = stray == STRAY_BEFORE ? array - 1 : NULL;
    past_the_end = stray == STRAY_AFTER ? (char *)(array + ELEMENTS) + PAST : NULL;
    far_away = stray == STRAY_FAR ? (char *)array - FAR : NULL;
    in_padding = stray == STRAY_PADDING ? (char *)array + 2 : NULL;
    before_bulk = stray == STRAY_BULK ? bulk_start - 1 : NULL;
}

static void plant_numbers(enum stray stray, struct entry *array)
{
    uintptr_t local = number_of(array);
    const union {
        void *pointer;
        uintptr_t number;
    } punned = {.pointer = array};

    through_local = stray == STRAY_LOCAL ? local : 0;
    through_union = stray == STRAY_PUNNED ? punned.number : 0;
    hashed = stray == STRAY_HASHED ? local >> SHIFT : 0;
    keeper(&link->cookie, stray == STRAY_CALL ? local + 1 : 0);
    table[1] = stray == STRAY_TABLE ? local : 0;
}

void strays_plant(enum stray stray, size_t which)
{
    struct entry *array = arrays[which % ARRAYS];
    const struct link copied = {.target = stray == STRAY_BYTES ? array : NULL};

    plant_pointers(stray, array);
    plant_numbers(stray, array);
    save(&copied, sizeof copied);
    ((struct link *)arena)->target = stray == STRAY_ARENA ? array : NULL;
    link->either.pointer = stray == STRAY_UNION ? array : NULL;
}
