/*
 * The metadata that the pass writes into each build, and that the migration library reads. It is
 * one read-only object: a header, the objects, the types, the members, then the names.
 *
 * Two instances of one component list the same types and members at the same indexes, and only
 * sizes and offsets differ; `shape` is a digest of the rest. A type comes after the types inside
 * it. Two versions of a component differ in more, and lib/migrate/update/ pairs them by name.
 */
#ifndef INTERFACES_METADATA_H
#define INTERFACES_METADATA_H

#include <riffle/annotations.h>
#include <stdint.h>

#define METADATA_MAGIC   0x4154454dU /* "META" */
#define METADATA_VERSION 3U

#define METADATA_ALIGNMENT 4096U /* of its address and of its size */

#define TYPE_INDEX_BYTE    0U      /* one plain byte */
#define TYPE_INDEX_UNKNOWN 0xffffU /* an allocation that no caller has typed */

#define BITS_PER_BYTE 8U

struct RIFFLE_PINNED metadata {
    uint32_t magic;
    uint32_t version;
    uint64_t shape;
    uint32_t variable_count; /* objects whose contents migrate */
    uint32_t target_count;   /* objects that are only pointed to; these follow the variables */
    uint16_t type_count;
    uint16_t member_count;
    uint32_t names_size;
};

/*
 * Variables and targets are each sorted by `id`, which no layout affects. Every build has the same
 * variables. A build may lack a target if it can prove that no pointer to it is ever stored.
 */
struct RIFFLE_PINNED metadata_object {
    uint32_t id;
    uint32_t loose_id; /* the same, but whatever file it is in */
    int32_t address;   /* from the start of the header */
    uint32_t size;     /* zero if pointers may point to its start only, as with a function */
    uint32_t form;     /* zero, or for an array what a TYPE_ARRAY's `count` would be */
    uint16_t type;     /* of its elements, if it is an array */
    uint16_t name;     /* like every name, an offset into the names; zero is "" */
};

enum type_kind {
    TYPE_BYTES,    /* `value` is a PLAIN_VALUE, and `inner` a TYPE_ENUMERATORS or zero */
    TYPE_POINTER,  /* to what `name` says, which is "" for void; `value` may be POINTER_COMPUTED */
    TYPE_ARRAY,    /* `value` of `inner`; `count` is a digest of the lengths of its rows */
    TYPE_STRUCT,   /* `count` members, from member `inner` on; `value` is a digest of its file */
    TYPE_FLEXIBLE, /* a struct's last member: as many of `inner` as the object has room for */
    TYPE_BITS,     /* a member that is `value` bits of `inner`, from bit `count` of its byte */
    TYPE_INSTANCE, /* a member that stays behind */
    TYPE_ARM,      /* a union's `inner`, live while the struct's member `count` equals `value` */
    TYPE_SUSPECT,  /* an `inner` that may be given an address; `value` may be SUSPECT_ENCODED */

    /* Only an update reads these two. Their `count` members, from `inner` on, are mere facts. */
    TYPE_ENUMERATORS, /* each `offset` is a value, and each `type` a digest of its name */
    TYPE_BULK,        /* what bulk memory relies on: `value` and each `offset` are digests */
    TYPE_CHANGED,     /* no build has this: see lib/migrate/update/update.h */
};

/* In an array, plain elements have the size of a byte, and only this tells their true width. */
enum plain_kind {
    PLAIN_SIGNED,
    PLAIN_UNSIGNED,
    PLAIN_BOOLEAN,
    PLAIN_OTHER, /* such as a union. In place of a width it has a digest of its layout */
};

#define PLAIN_KINDS              4U
#define PLAIN_VALUE(kind, width) ((uint32_t)(kind) + PLAIN_KINDS * (uint32_t)(width))
#define PLAIN_KIND(value)        ((value) % PLAIN_KINDS)
#define PLAIN_WIDTH(value)       ((value) / PLAIN_KINDS)

#define POINTER_COMPUTED 1U /* arithmetic may have taken it out of its object */
#define SUSPECT_ENCODED  1U /* the address may be hashed or shifted, and can't be recognized */

struct RIFFLE_PINNED metadata_type {
    uint32_t size;
    uint32_t value;
    uint8_t kind;
    uint8_t is_allocated; /* the heap may hold objects of it */
    uint16_t inner;
    uint16_t count;
    uint16_t name;
};

struct RIFFLE_PINNED metadata_member {
    uint32_t offset; /* the placer relocates it, if the member moves */
    uint16_t type;
    uint16_t name;
};

#endif
