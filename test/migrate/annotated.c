/* State that migrates correctly only because of an annotation. */
#include "test/migrate/cases.h"

#include <riffle/annotations.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Shaped like an address, so it would be taken for a dangling pointer. */
#define FOREIGN_ADDRESS 0x300000001000UL
#define KIND_SPARE      9

enum kind {
    KIND_NUMBER = 1,
    KIND_TEXT,
    KIND_RANGE,
};

struct range {
    int step;
    char *start;
    char *end;
};

struct value {
    union {
        uint64_t number RIFFLE_WHEN(kind, KIND_NUMBER);
        char *text RIFFLE_WHEN(kind, KIND_TEXT) RIFFLE_WHEN(kind, KIND_SPARE);
        struct range range RIFFLE_WHEN(kind, KIND_RANGE);
    } as;
    enum kind kind;
};

struct session {
    uintptr_t hidden RIFFLE_POINTER;
    void *foreign RIFFLE_OPAQUE;
    char *cache RIFFLE_INSTANCE;
    int kept;
};

static char letters[] = "abcdef";
static struct value values[4];
static char **inside_arm;
static struct session *session;
static uintptr_t hidden[2] RIFFLE_POINTER;
static int stays_behind RIFFLE_INSTANCE = 1;
static int *to_instance;

void *annotated_allocate(size_t size) RIFFLE_ALLOCATOR;

void annotated_make(void)
{
    values[0] = (struct value){.kind = KIND_NUMBER, .as.number = FOREIGN_ADDRESS};
    values[1] = (struct value){.kind = KIND_TEXT, .as.text = letters + 1};
    values[2] = (struct value){.kind = KIND_SPARE, .as.text = letters + 2};
    values[3] = (struct value){.kind = KIND_RANGE,
                               .as.range = {.step = 2, .start = letters, .end = letters + 4}};
    inside_arm = &values[3].as.range.end;

    session = annotated_allocate(sizeof *session);
    *session = (struct session){.hidden = (uintptr_t)letters,
                                .foreign = (void *)FOREIGN_ADDRESS,
                                .cache = letters,
                                .kept = 6};
    hidden[1] = (uintptr_t)&session->kept;
    stays_behind = 2;
    to_instance = &stays_behind;
}

const char *annotated_check(void)
{
    CHECK(values[0].as.number == FOREIGN_ADDRESS);
    CHECK(values[1].as.text == letters + 1 && values[2].as.text == letters + 2);
    CHECK(values[3].as.range.step == 2 && values[3].as.range.start == letters);
    CHECK(inside_arm == &values[3].as.range.end && *inside_arm == letters + 4);
    CHECK(session->hidden == (uintptr_t)letters && session->foreign == (void *)FOREIGN_ADDRESS);
    CHECK(session->cache == NULL && session->kept == 6);
    CHECK(hidden[0] == 0 && hidden[1] == (uintptr_t)&session->kept);
    CHECK(stays_behind == 1 && to_instance == &stays_behind);
    return NULL;
}

void *annotated_allocate(size_t size)
{
    return calloc(1, size);
}
