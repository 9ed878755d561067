/* Every kind of place that a pointer can point to. */
#include "test/migrate/cases.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define RECORDS 3
#define TEXT    8

/* Void pointers to these two keep `kind` in place. All other members move. */
struct inner {
    char kind;
    short small;
    long large;
};

struct record {
    char kind;
    char first[TEXT];
    char second[TEXT];
    int number;
    struct inner inner[2];
    struct record *self;
};

struct operation {
    const char *name;
    int (*apply)(int);
    int operand;
};

static int twice(int value)
{
    return 2 * value;
}

static int negate(int value)
{
    return -value;
}

static const struct operation operations[] = {
    {.name = "twice", .apply = twice, .operand = 3},
    {.name = "negate", .apply = negate, .operand = 4},
};

static struct record fixed[RECORDS];
static struct record *allocated;
static char neighbours[2][TEXT];
static char before[TEXT];
static char after[TEXT];

/* Untyped, so that nothing but the address tells these places apart. */
#define PLACES(records)                                                                            \
    {(records),                                                                                    \
     &(records)[1],                                                                                \
     (records) + RECORDS,                                                                          \
     (records)[1].first,                                                                           \
     (records)[1].first + TEXT,                                                                    \
     (records)[1].second,                                                                          \
     (records)[1].second + 3,                                                                      \
     (records)[2].second + TEXT,                                                                   \
     &(records)[0].number,                                                                         \
     (char *)&(records)[2].number + 1,                                                             \
     (records)[2].inner,                                                                           \
     (records)[2].inner + 2,                                                                       \
     &(records)[2].inner[0].small,                                                                 \
     &(records)[2].inner[1].large,                                                                 \
     &(records)[0].self}
#define PLACE_COUNT 15

static void *fixed_places[PLACE_COUNT];
static void *allocated_places[PLACE_COUNT];
static char *ends[3];

static int (*function)(int);
static size_t (*library_function)(const char *);
static void (*release)(void *);
static const struct operation *operation;
static const int *operand;
static const char *literal;
static const char *literal_middle;
static const char *empty;
static void *special[3];
static char *bulk_start;
static char *bulk_end;
static struct inner *freed;
static char *freed_middle;
static int *counter;
static struct inner dirty;

static int *next_count(void)
{
    static int count = 40;

    count++;
    return &count;
}

/* For the tests that look for old addresses after a move. */
static void leave_addresses_in_padding(void)
{
    const void *address = fixed;

    for (size_t at = 0; at < sizeof dirty; at += sizeof address) {
        memcpy((char *)&dirty + at, &address, sizeof address);
    }
    memcpy(&dirty.small, &address, sizeof dirty.small);
    dirty.large = 1;
}

void pointers_make(char *bulk)
{
    allocated = calloc(RECORDS, sizeof *allocated);
    for (int i = 0; i < RECORDS; i++) {
        fixed[i] = (struct record){.second = "fixed", .number = i, .self = &allocated[i]};
        allocated[i] = (struct record){.inner[1].large = -i, .self = &fixed[i]};
    }
    memcpy(fixed_places, (void *[])PLACES(fixed), sizeof fixed_places);
    memcpy(allocated_places, (void *[])PLACES(allocated), sizeof allocated_places);
    ends[0] = before + TEXT;
    ends[1] = after + TEXT;
    ends[2] = neighbours[0] + TEXT;

    function = negate;
    library_function = strlen;
    release = free;
    operation = &operations[1];
    operand = &operations[1].operand;
    literal = "a literal";
    literal_middle = &"another literal"[8];
    empty = "";
    special[1] = (void *)1;
    special[2] = (void *)-1;

    bulk_start = memcpy(bulk, "bulk", sizeof "bulk");
    bulk_end = bulk + CASES_BULK_BYTES;
    counter = next_count();
    leave_addresses_in_padding();

    freed = malloc(sizeof *freed);
    freed_middle = (char *)&freed->large;
    free(freed);
}

static const char *check_places(void)
{
    for (int i = 0; i < RECORDS; i++) {
        CHECK(fixed[i].number == i && strcmp(fixed[i].second, "fixed") == 0);
        CHECK(allocated[i].inner[1].large == -i);
        CHECK(fixed[i].self == &allocated[i] && allocated[i].self == &fixed[i]);
    }
    CHECK(memcmp(fixed_places, (void *[])PLACES(fixed), sizeof fixed_places) == 0);
    CHECK(memcmp(allocated_places, (void *[])PLACES(allocated), sizeof allocated_places) == 0);
    CHECK(ends[0] - TEXT == before && ends[1] - TEXT == after && ends[2] == neighbours[1]);
    return NULL;
}

const char *pointers_check(void)
{
    CHECK(function == negate && function(5) == -5);
    CHECK(library_function("four") == 4);
    CHECK(release == free);
    CHECK(operation == &operations[1] && operation->apply(*operand) == -4);
    CHECK(operand == &operations[1].operand);
    CHECK(strcmp(literal, "a literal") == 0);
    CHECK(strcmp(literal_middle - 8, "another literal") == 0);
    CHECK(*empty == '\0');
    CHECK(special[0] == NULL && special[1] == (void *)1 && special[2] == (void *)-1);
    CHECK(strcmp(bulk_start, "bulk") == 0 && bulk_end == bulk_start + CASES_BULK_BYTES);
    CHECK(freed == NULL && freed_middle == NULL);
    CHECK(*counter == 41 && next_count() == counter && *counter == 42);
    --*counter;
    return check_places();
}
