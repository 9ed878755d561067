/*
 * Converts the state of a component's old instance into this one's layout. The new instance calls
 *
 *     migrate_prepare, [freeze], migrate_run, [migrate_verify], [commit], migrate_finish
 *
 * and after MIGRATE_RESERVE_MORE it thaws the old instance and starts again from migrate_prepare.
 * The old instance is only ever read. docs/migration.md says what migrates.
 */
#ifndef RIFFLE_MIGRATE_H
#define RIFFLE_MIGRATE_H

#include <riffle/abi.h>
#include <riffle/random.h>
#include <riffle/update.h>
#include <stdbool.h>
#include <stddef.h>

enum migrate_result {
    MIGRATE_DONE,
    MIGRATE_RESERVE_MORE, /* the heap outgrew the reservation; the allocations are undone */
    MIGRATE_FAILED,       /* migrate_reason says why */
};

struct migrate_request {
    struct move_source source;
    uint64_t bulk_addresses[BULK_REGIONS]; /* where each of the source's regions will be */
    uint64_t view_offset;                  /* the old address A is readable at A + view_offset */
    uint8_t seed[RANDOM_SEED_SIZE];
    void (*show_metadata)(bool is_shown); /* of both instances, if it is hidden; may be NULL */
    void (*progress)(void); /* is called now and then while the work gets on; may be NULL */
};

/* What an instance publishes, and its successor receives as `source.root`. */
const void *migrate_root(void);

/*
 * While the old instance still runs: pairs the metadata, reserves memory, and rehearses, so that
 * migrate_run meets no cold code. From here on, variables that migrate hold nothing meaningful
 * until migrate_run succeeds; only RIFFLE_INSTANCE ones may be used. Keeps no pointer to `request`.
 */
enum migrate_result migrate_prepare(const struct migrate_request *request);

/* In place of migrate_prepare, if the old instance is of another version. `handler` may be NULL. */
enum migrate_result migrate_prepare_update(const struct migrate_request *request,
                                           update_handler *handler);

/* While the old instance is frozen: converts every object. Calls no other component. */
enum migrate_result migrate_run(struct move_statistics *statistics);

/* Still frozen, after migrate_run: converts everything back and compares it with the original. */
enum migrate_result migrate_verify(void);

/* After migrate_run: damages one migrated object, for migrate_verify to find. */
enum migrate_result migrate_corrupt(void);

/*
 * After the commit: wipes and frees the scratch memory. The caller wipes `request` and the stack
 * that these calls used, which are then the last places that hold old addresses.
 */
void migrate_finish(void);

/* After that, in an update: wipes its tables too, and tells each change that it made. */
void migrate_finish_update(void (*tell)(const char *line));

/* The caller defines this: it has so much memory kept for this instance's next move, if it can. */
bool migrate_claim_memory(uint64_t bytes);

/* Why the last call failed, in under MOVE_REASON_SIZE bytes. It names objects, never addresses. */
const char *migrate_reason(void);

/* The read-only object that describes a build. Its offsets are those of one placement. */
#define MIGRATE_METADATA_SYMBOL "riffle_metadata"

struct migrate_member {
    const char *tag;
    const char *name;
    uint32_t offset; /* in bytes; for a bit-field, of the byte that holds its first bit */
    bool is_first;   /* of its struct */
};

/*
 * Visits the members of each struct that a build's state can hold, a struct at a time. `metadata`
 * is a copy of that symbol, with `size` bytes readable. Returns false, having visited nothing, if
 * it is malformed or of another version.
 */
bool migrate_list_members(const void *metadata, size_t size,
                          void (*visit)(const struct migrate_member *member, void *context),
                          void *context);

#endif
