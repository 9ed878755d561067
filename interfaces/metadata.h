/*
 * The metadata that the pass writes into each build, and that the migration library reads. It is
 * one read-only object: a header, the objects, the types, the members, then the names.
 *
 * Two instances of one component list the same types and members at the same indexes, and only
 * sizes and offsets differ; `shape` is a digest of the rest. A type comes after the types inside
 * it.
 */
#ifndef INTERFACES_METADATA_H
#define INTERFACES_METADATA_H

#include <riffle/annotations.h>
#include <stdint.h>

#define METADATA_MAGIC   0x4154454dU /* "META" */
#define METADATA_VERSION 2U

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
    int32_t address; /* from the start of the header */
    uint32_t size;   /* zero if pointers may point to its start only, as with a function */
    uint16_t type;   /* of its elements, if it is an array */
    uint16_t name;   /* like every name, an offset into the names; zero is "" */
};

enum type_kind {
    TYPE_BYTES,
    TYPE_POINTER,  /* `value` may be POINTER_COMPUTED */
    TYPE_ARRAY,    /* `value` of `inner` */
    TYPE_STRUCT,   /* `count` members, from member `inner` on, in the order of the source */
    TYPE_FLEXIBLE, /* a struct's last member: as many of `inner` as the object has room for */
    TYPE_BITS,     /* a member that is `value` bits wide, from bit `count` of its byte */
    TYPE_INSTANCE, /* a member that stays behind */
    TYPE_ARM,      /* a union's `inner`, live while the struct's member `count` equals `value` */
    TYPE_SUSPECT,  /* bytes that the code may put an address in; `value` may be SUSPECT_ENCODED */
};

#define POINTER_COMPUTED 1U /* arithmetic may have taken it out of its object */
#define SUSPECT_ENCODED  1U /* the address may be hashed or shifted, and can't be recognized */

struct RIFFLE_PINNED metadata_type {
    uint32_t size;
    uint32_t value;
    uint16_t kind;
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
