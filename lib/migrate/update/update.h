/*
 * An update: a migration between two versions, whose types differ.
 *
 * The conversion of a move needs both sides to list the same types at the same indexes. So an
 * update first *joins* the two versions' metadata by name into such a pair of tables, and then runs
 * as a move does. Whatever needs more than a move would do has a joint type of the kind
 * TYPE_CHANGED, whose `inner` is the index of a struct change.
 */
#ifndef LIB_MIGRATE_UPDATE_UPDATE_H
#define LIB_MIGRATE_UPDATE_UPDATE_H

#include "lib/migrate/migration.h"

#include <riffle/update.h>

#define ABSENT    UINT32_MAX /* the offset of a member in the version that lacks it */
#define NO_TYPE   TYPE_INDEX_UNKNOWN
#define NAME_ROOM 96

/* A variable or a member, as one version declares it. */
struct field {
    uint32_t offset; /* in its struct */
    uint32_t size;
    uint16_t type; /* of its elements, if it is an array; NO_TYPE if this version lacks it */
    uint16_t form; /* zero unless it is an array */
};

enum change_kind {
    CHANGE_ADDED,
    CHANGE_REMOVED,
    CHANGE_UNSAFE,
    CHANGE_NUMBER,  /* it is wider, or some of its enumerators are not as they were */
    CHANGE_POINTER, /* any pointer, since its target may have changed */
};

struct change {
    enum change_kind kind;
    const char *problem; /* CHANGE_UNSAFE */
    const char *owner;   /* its struct's tag, or NULL */
    const char *name;
    struct field old;
    struct field new;
    uint16_t old_record; /* its struct's old type; NO_TYPE for a variable or an element */
    bool was_handled;    /* at least once, so that verification can't judge it */
};

/* What a type is if it is a number. */
struct number {
    enum plain_kind kind;
    unsigned bits;
    unsigned shift;
    unsigned enumerators; /* a type, or zero */
};

struct joint_side {
    struct metadata_type *types;
    struct metadata_member *members;
};

struct joined_struct {
    uint16_t new;
    uint16_t joint; /* zero until it has been joined */
};

struct update {
    struct layout old; /* as the builds have them */
    struct layout new;
    update_handler *handler;

    struct metadata header; /* counts the joint types and members */
    struct joint_side from;
    struct joint_side to;
    struct change *changes;
    size_t change_count;
    size_t capacity;               /* of each of those arrays */
    struct joined_struct *structs; /* by old type */
    uint16_t *joint_of_old;        /* for the heap */
    uint16_t *new_of_joint;
    uint32_t *partners; /* of each old object and then each new one: an index plus one, or zero */
    bool is_state;      /* what is being joined will be converted, and not just pointed to */
};

extern struct update update;

/* update.c */
void update_fail(const struct change *change, const char *problem);
void update_note(const char *what, const struct change *change); /* for the summary */
void change_name(const struct change *change, char name[NAME_ROOM]);

/* join.c. After a failure these return some type, harmlessly. */
unsigned join_add(struct metadata_type from, struct metadata_type to);
unsigned join_change(const struct change *change);
unsigned join_field(struct change *change, bool is_whole_array);
unsigned join_unsafe(struct change *change, const char *problem);
struct field field_of(const struct layout *layout, unsigned type, uint32_t offset);

/* join_struct.c */
unsigned join_struct(unsigned old, unsigned new);

/* number.c */
const struct metadata_type *plain_of(const struct layout *layout, unsigned type); /* or NULL */
bool number_of(const struct layout *layout, unsigned type, struct number *number);
uint64_t number_read(const struct number *number, const uint8_t *bytes);
void number_write(const struct number *number, uint8_t *bytes, uint64_t value);
const char *number_problem(const struct number *old, const struct number *new); /* or NULL */
bool enumerators_are_kept(const struct number *old, const struct number *new);
bool enumerator_is_kept(const struct number *old, const struct number *new, uint64_t value);

/* objects.c */
void objects_pair(void);
void objects_join(void);
void objects_conclude(void);

/* heap_types.c */
void heap_types_join(void);

/* bulk.c */
void bulk_compare(void);

/* values.c */
element_action values_convert;
element_action values_compare;
uint64_t pointer_update(const struct change *change, uint64_t value);

/* handler.c: whether the handler has dealt with it. */
bool handler_ask(struct change *change, enum update_kind kind, const uint8_t *from, uint8_t *to);

#endif
