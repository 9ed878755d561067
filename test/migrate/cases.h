/*
 * State that is hard to migrate. The same cases move between two builds on the host, and inside
 * a component in the guest. Each has a function that makes its state and one that checks it.
 */
#ifndef TEST_MIGRATE_CASES_H
#define TEST_MIGRATE_CASES_H

#include <stddef.h>
#include <stdint.h>

#define CASES_BULK_BYTES 8192

/* What the component answers. */
enum cases_request {
    CASES_COUNT_MOVES = 1,
    CASES_CRASH,
    CASES_HANG,
    CASES_OVERFLOW,
    CASES_DOUBLE_FREE,
    CASES_NEVER_ANSWER,
    CASES_PLANT,    /* the first two words are for strays_plant */
    CASES_REVEAL,   /* replies with an object's address */
    CASES_SUPPLY,   /* the first word is for strays_supply */
    CASES_SUPPLIED, /* returns strays_supplied */
};

enum stray {
    STRAY_NONE,
    STRAY_BEFORE,
    STRAY_AFTER,
    STRAY_FAR,
    STRAY_PADDING,
    STRAY_BULK,
    STRAY_LOCAL,
    STRAY_PUNNED,
    STRAY_HASHED,
    STRAY_CALL,
    STRAY_TABLE,
    STRAY_BYTES,
    STRAY_ARENA,
    STRAY_UNION,
};

/* A check returns NULL, or the condition that did not hold. */
#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            return #condition;                                                                     \
        }                                                                                          \
    } while (0)

void pointers_make(char *bulk);
const char *pointers_check(void);

void shapes_make(void);
const char *shapes_check(void);

void annotated_make(void);
const char *annotated_check(void);

void strays_make(char *bulk);
/* Takes back the last stray, and makes another from one of many arrays. */
void strays_plant(enum stray stray, size_t which);
void strays_free_text(void);
const void *strays_object(void);
void strays_supply(uint64_t number);
/* What was supplied, or zero if a move has damaged anything. */
uint64_t strays_supplied(void);

/* A list of nodes with names of many lengths, which grows and shrinks between moves. */
void list_resize(size_t length);
const char *list_check(void);
const void *list_node(size_t number);

static inline void cases_make(char *bulk)
{
    shapes_make();
    annotated_make();
    pointers_make(bulk); /* last, so that no allocator reuses what it frees */
}

/* For an instance that has come about by a move. */
static inline const char *cases_check(void)
{
    const char *failure = pointers_check();

    failure = failure != NULL ? failure : shapes_check();
    failure = failure != NULL ? failure : annotated_check();
    return failure != NULL ? failure : list_check();
}

#endif
