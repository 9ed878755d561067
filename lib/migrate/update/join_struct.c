/*
 * Joins two versions of a struct, member by member and by name. The joint struct has the old
 * members in their order, then the added ones, and last a flexible array.
 */
#include "lib/migrate/update/update.h"

#include <string.h>

/* One version of the struct, without its flexible array. */
struct version {
    const struct layout *layout;
    const struct metadata_member *members;
    const struct metadata_member *tail;
    unsigned type;
    unsigned count;
};

static struct version version_of(const struct layout *layout, unsigned type)
{
    const struct metadata_type *record = &layout->types[type];
    const struct metadata_member *tail = layout_flexible(layout, type);

    return (struct version){.layout = layout,
                            .members = &layout->members[record->inner],
                            .tail = tail,
                            .type = type,
                            .count = record->count - (tail != NULL)};
}

static const char *name_of(const struct version *version, const struct metadata_member *member)
{
    return version->layout->names + member->name;
}

static const struct metadata_type *type_of(const struct version *version,
                                           const struct metadata_member *member)
{
    return &version->layout->types[member->type];
}

/* Members with no name of their own are told apart by their order. */
static unsigned rank_of(const struct version *version, const struct metadata_member *member)
{
    unsigned rank = 0;

    if (name_of(version, member)[0] != '(' && name_of(version, member)[0] != '\0') {
        return 0;
    }
    for (const struct metadata_member *other = version->members; other < member; other++) {
        rank += other->name == member->name;
    }
    return rank;
}

/* One that stays behind in one version only is removed, or added. */
static bool are_partners(const struct version *one, const struct metadata_member *member,
                         const struct version *other, const struct metadata_member *candidate)
{
    const struct metadata_type *type = type_of(one, member);
    const struct metadata_type *other_type = type_of(other, candidate);

    if (strcmp(name_of(one, member), name_of(other, candidate)) != 0 ||
        (type->kind == TYPE_ARM) != (other_type->kind == TYPE_ARM) ||
        (type->kind == TYPE_INSTANCE) != (other_type->kind == TYPE_INSTANCE)) {
        return false;
    }
    if (type->kind != TYPE_ARM) {
        return rank_of(one, member) == rank_of(other, candidate);
    }
    return type->value == other_type->value &&
           strcmp(name_of(one, &one->members[type->count]),
                  name_of(other, &other->members[other_type->count])) == 0;
}

/* The search starts at the same index, where it mostly ends. */
static const struct metadata_member *partner_of(const struct version *one, unsigned index,
                                                const struct version *other)
{
    for (unsigned i = 0; i < other->count; i++) {
        const struct metadata_member *candidate = &other->members[(index + i) % other->count];
        if (are_partners(one, &one->members[index], other, candidate)) {
            return candidate;
        }
    }
    migration_step();
    return NULL;
}

static const struct metadata_member *member_named(const struct version *version, const char *name)
{
    for (unsigned i = 0; i < version->count; i++) {
        if (strcmp(name_of(version, &version->members[i]), name) == 0) {
            return &version->members[i];
        }
    }
    return NULL;
}

/* What an arm holds, or else the member's own type. */
static unsigned contents_of(const struct version *version, const struct metadata_member *member)
{
    return type_of(version, member)->kind == TYPE_ARM ? type_of(version, member)->inner
                                                      : member->type;
}

static struct field field_for(const struct version *version, const struct metadata_member *member)
{
    return member == NULL ? (struct field){.offset = ABSENT, .type = NO_TYPE}
                          : field_of(version->layout, contents_of(version, member), member->offset);
}

static struct change change_of(const struct version *old, const struct metadata_member *from,
                               const struct version *new, const struct metadata_member *to)
{
    return (struct change){.owner = update.new.names + update.new.types[new->type].name,
                           .name = from != NULL ? name_of(old, from) : name_of(new, to),
                           .old = field_for(old, from),
                           .new = field_for(new, to),
                           .old_record = (uint16_t)old->type};
}

static void put(unsigned index, const struct change *change, unsigned type,
                const struct metadata_member *to)
{
    struct metadata_member member = {
        .offset = change->old.offset, .type = (uint16_t)type, .name = to != NULL ? to->name : 0};

    update.from.members[index] = member;
    member.offset = change->new.offset;
    update.to.members[index] = member;
}

static unsigned wrap(struct metadata_type outer, unsigned inner, uint32_t new_size)
{
    outer.inner = (uint16_t)inner;
    struct metadata_type to = outer;
    to.size = new_size;
    return join_add(outer, to);
}

static void join_old_member(const struct version *old, unsigned number, const struct version *new,
                            unsigned index)
{
    const struct metadata_member *from = &old->members[number];
    const struct metadata_member *partner = partner_of(old, number, new);
    const struct metadata_type *declared = type_of(old, from);
    bool is_arm = declared->kind == TYPE_ARM;
    const struct metadata_member *to =
        partner == NULL && is_arm ? member_named(new, name_of(old, from)) : partner;
    struct change change = change_of(old, from, new, to);
    unsigned type;

    if (partner != NULL) {
        type = join_field(&change, change.old.form != 0);
    } else if (is_arm) {
        /* This matters only in an object whose union holds it. */
        change.kind = CHANGE_UNSAFE;
        change.problem = "a union holds it, but it is gone or has another selector";
        type = join_change(&change);
    } else {
        change.kind = CHANGE_REMOVED;
        type = join_change(&change);
        if (declared->kind != TYPE_INSTANCE) {
            update_note("removed", &change);
        }
    }
    put(index, &change, is_arm ? wrap(*declared, type, change.new.size) : type, to);
}

/* An added arm is live in no object yet. */
static bool is_added(const struct version *new, unsigned number, const struct version *old)
{
    unsigned kind = type_of(new, &new->members[number])->kind;

    return kind != TYPE_ARM && kind != TYPE_INSTANCE && partner_of(new, number, old) == NULL;
}

static void join_added_member(const struct version *old, const struct version *new, unsigned number,
                              unsigned index)
{
    const struct metadata_member *to = &new->members[number];
    struct change change = change_of(old, NULL, new, to);

    change.kind = CHANGE_ADDED;
    update_note("added", &change);
    put(index, &change, join_change(&change), to);
}

/* No handler can help here, as the elements decide the size of each object. */
static void join_tails(const struct version *old, const struct version *new, unsigned index)
{
    struct change change = change_of(old, old->tail, new, new->tail);
    unsigned element = join_field(&change, false);

    if (change.kind == CHANGE_UNSAFE) {
        update_fail(&change, change.problem);
    }
    put(index, &change, wrap(*type_of(old, old->tail), element, 0), new->tail);
}

/* A member that has joined a union would otherwise pass for a removed one. */
static void refuse_reshaping(const struct version *old, const struct version *new)
{
    if ((old->tail == NULL) != (new->tail == NULL) ||
        (old->tail != NULL && strcmp(name_of(old, old->tail), name_of(new, new->tail)) != 0)) {
        struct change change = change_of(old, old->tail, new, new->tail);
        update_fail(&change, "a flexible array can't be added, removed or renamed");
    }
    for (unsigned i = 0; i < old->count; i++) {
        const struct metadata_member *from = &old->members[i];
        if (type_of(old, from)->kind == TYPE_ARM || partner_of(old, i, new) != NULL) {
            continue;
        }
        const struct metadata_member *to = member_named(new, name_of(old, from));
        if (to != NULL && type_of(new, to)->kind == TYPE_ARM) {
            struct change change = change_of(old, from, new, to);
            update_fail(&change, "it is in a union now");
        }
    }
}

/* A struct may be renamed, as long as it loses no member. */
static bool is_another(const struct version *old, const struct version *new)
{
    if (strcmp(update.old.names + update.old.types[old->type].name,
               update.new.names + update.new.types[new->type].name) == 0) {
        return false;
    }
    for (unsigned i = 0; i < old->count; i++) {
        if (member_named(new, name_of(old, &old->members[i])) == NULL) {
            return true;
        }
    }
    return false;
}

/* NO_TYPE if they are not two versions of one struct. */
unsigned join_struct(unsigned old_type, unsigned new_type)
{
    struct joined_struct *known = &update.structs[old_type];
    const struct version old = version_of(&update.old, old_type);
    const struct version new = version_of(&update.new, new_type);
    unsigned first = update.header.member_count;
    unsigned count = old.count + (old.tail != NULL);

    if (known->joint != 0 && known->new == new_type) {
        return known->joint;
    }
    if (is_another(&old, &new)) {
        return NO_TYPE;
    }
    refuse_reshaping(&old, &new);
    for (unsigned i = 0; i < new.count; i++) {
        count += is_added(&new, i, &old);
    }
    if (first + count > update.capacity) {
        migration_fail("the two versions have too many members");
    }
    if (migration.reason[0] != '\0') {
        return TYPE_INDEX_BYTE;
    }
    update.header.member_count += count;
    unsigned next = first;
    for (unsigned i = 0; i < old.count; i++) {
        join_old_member(&old, i, &new, next++);
    }
    for (unsigned i = 0; i < new.count; i++) {
        if (is_added(&new, i, &old)) {
            join_added_member(&old, &new, i, next++);
        }
    }
    if (old.tail != NULL) {
        join_tails(&old, &new, next);
    }
    struct metadata_type to = update.new.types[new_type];
    to.inner = (uint16_t)first;
    to.count = (uint16_t)count;
    struct metadata_type from = to;
    from.size = update.old.types[old_type].size;
    *known =
        (struct joined_struct){.new = (uint16_t)new_type, .joint = (uint16_t)join_add(from, to)};
    return known->joint;
}
