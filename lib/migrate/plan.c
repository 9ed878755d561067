/*
 * A large heap has many objects of few types. So each such struct is flattened, once, into lists
 * of what to copy, and converting an object then needs no look at the metadata.
 */
#include "lib/migrate/migration.h"

#include <string.h>

#define LONG_BLOCK_BYTES 128 /* which is quicker to copy whole */
#define PLANS            8
#define MOST_STEPS       40 /* of each kind */

enum step_kind {
    STEP_WORD,
    STEP_HALF,
    STEP_BYTE,
    STEP_POINTER,
    STEP_OTHER, /* whose offsets are those of the struct that it is a member of */
    STEP_KINDS,
};

struct RIFFLE_PINNED step {
    uint16_t from;
    uint16_t to;
    uint16_t record; /* a type */
    uint16_t member;
};

struct RIFFLE_PINNED conversion {
    uint64_t from;
    uint64_t to;
};

struct RIFFLE_PINNED plan {
    uint16_t type;
    bool is_usable;
    uint8_t counts[STEP_KINDS];
    struct step steps[STEP_KINDS][MOST_STEPS];
    struct conversion latest[MOST_STEPS]; /* of each pointer, which many objects may share */
};

static struct plan plans[PLANS] RIFFLE_INSTANCE;
static size_t plan_count RIFFLE_INSTANCE;

static bool add(struct plan *plan, enum step_kind kind, struct step step)
{
    if (plan->counts[kind] == MOST_STEPS) {
        return false;
    }
    plan->steps[kind][plan->counts[kind]++] = step;
    return true;
}

/* Returns how to take a member of this type, if it is no struct to look into. */
static enum step_kind kind_of(unsigned type)
{
    switch (migration.block_sizes[type]) {
    case sizeof(uint64_t):
        return STEP_WORD;
    case sizeof(uint32_t):
        return STEP_HALF;
    case 1:
        return STEP_BYTE;
    default:
        return migration.to.types[type].kind == TYPE_POINTER ? STEP_POINTER : STEP_OTHER;
    }
}

/* False if it has too many members. */
static bool flatten(struct plan *plan, uint16_t type, uint16_t from, uint16_t to)
{
    const struct metadata_type *record = &migration.to.types[type];
    bool fits = true;

    for (unsigned i = record->inner; fits && i < record->inner + record->count; i++) {
        const struct metadata_member *member = &migration.to.members[i];
        enum step_kind kind = kind_of(member->type);
        struct step step = {(uint16_t)(from + migration.from.members[i].offset),
                            (uint16_t)(to + member->offset), type, (uint16_t)i};

        if (migration.to.types[member->type].kind == TYPE_STRUCT &&
            migration.block_sizes[member->type] < LONG_BLOCK_BYTES) {
            fits = flatten(plan, member->type, step.from, step.to);
        } else if (kind == STEP_OTHER) {
            fits = add(plan, kind, (struct step){from, to, type, (uint16_t)i});
        } else {
            fits = add(plan, kind, step);
        }
    }
    return fits;
}

static __attribute__((noinline)) void make(struct plan *plan, uint16_t type)
{
    plan->type = type;
    plan->is_usable = migration.to.types[type].kind == TYPE_STRUCT &&
                      migration.block_sizes[type] == 0 &&
                      migration.from.types[type].size <= UINT16_MAX &&
                      migration.to.types[type].size <= UINT16_MAX &&
                      layout_flexible(&migration.from, type) == NULL && flatten(plan, type, 0, 0);
}

/* NULL for an array, or if the type has no plan. */
static struct plan *plan_for(const struct pair *pair)
{
    struct plan *plan = plans;

    while (plan < plans + plan_count && plan->type != pair->type) {
        plan++;
    }
    if (plan == plans + PLANS || pair->from_size != migration.from.types[pair->type].size) {
        return NULL;
    }
    if (plan == plans + plan_count) {
        make(&plans[plan_count++], pair->type);
    }
    return plan->is_usable ? plan : NULL;
}

#define FOR_EACH_STEP(name, plan, kind)                                                            \
    for (const struct step *(name) = (plan)->steps[kind], *end = (name) + (plan)->counts[kind];    \
         (name) < end; (name)++)

static uint64_t convert_pointer(const struct step *step, struct conversion *latest, uint64_t value)
{
    /* Zero came of a dangling pointer, and each of those is counted. */
    if (value != latest->from || latest->to == 0) {
        const struct metadata_member *member = &migration.to.members[step->member];

        migration.current_member = member->name;
        latest->from = value;
        latest->to = pointer_convert(value, &migration.to.types[member->type]);
    }
    return latest->to;
}

static void follow(struct plan *plan, const uint8_t *from, uint8_t *to)
{
    FOR_EACH_STEP (step, plan, STEP_WORD) {
        __builtin_memcpy(to + step->to, from + step->from, sizeof(uint64_t));
    }
    FOR_EACH_STEP (step, plan, STEP_HALF) {
        __builtin_memcpy(to + step->to, from + step->from, sizeof(uint32_t));
    }
    FOR_EACH_STEP (step, plan, STEP_BYTE) {
        to[step->to] = from[step->from];
    }
    FOR_EACH_STEP (step, plan, STEP_POINTER) {
        uint64_t value;

        __builtin_memcpy(&value, from + step->from, sizeof value);
        if (value != 0) {
            value = convert_pointer(step, &plan->latest[step - plan->steps[STEP_POINTER]], value);
        }
        __builtin_memcpy(to + step->to, &value, sizeof value);
    }
    FOR_EACH_STEP (step, plan, STEP_OTHER) {
        convert_members(&migration.to.types[step->record], step->member, 1, from + step->from,
                        to + step->to);
    }
}

bool plan_convert(const struct pair *pair)
{
    struct plan *plan = plan_for(pair);

    if (plan != NULL) {
        migration_step();
        migration.current = pair;
        follow(plan, layout_read(&migration.from, pair->from),
               layout_read(&migration.to, pair->to));
    }
    return plan != NULL;
}

void plan_forget(void)
{
    memset(plans, 0, plan_count * sizeof plans[0]);
    __asm__ volatile("" : : "r"(plans) : "memory"); /* they held old addresses */
    plan_count = 0;
}
