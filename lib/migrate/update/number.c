/* Integers, bit-fields and enumerations: when a new type holds all that an old one did. */
#include "lib/migrate/update/update.h"

const struct metadata_type *plain_of(const struct layout *layout, unsigned type)
{
    const struct metadata_type *plain = &layout->types[type];

    if (plain->kind == TYPE_BITS || plain->kind == TYPE_SUSPECT) {
        plain = &layout->types[plain->inner];
    }
    return plain->kind == TYPE_BYTES ? plain : NULL;
}

bool number_of(const struct layout *layout, unsigned type, struct number *number)
{
    const struct metadata_type *declared = &layout->types[type];
    const struct metadata_type *plain = plain_of(layout, type);
    bool is_bit_field = declared->kind == TYPE_BITS;

    if (plain == NULL || PLAIN_KIND(plain->value) == PLAIN_OTHER) {
        return false;
    }
    *number = (struct number){
        .kind = PLAIN_KIND(plain->value),
        .bits = is_bit_field ? declared->value : PLAIN_WIDTH(plain->value) * BITS_PER_BYTE,
        .shift = is_bit_field ? declared->count : 0,
        .enumerators = plain->inner,
    };
    return true;
}

/* Any number can be read and written as a bit-field. */
static struct metadata_type as_bit_field(const struct number *number)
{
    return (struct metadata_type){
        .kind = TYPE_BITS, .value = number->bits, .count = (uint16_t)number->shift};
}

uint64_t number_read(const struct number *number, const uint8_t *bytes)
{
    const struct metadata_type type = as_bit_field(number);
    const struct layout layout = {.types = &type};
    uint64_t value = layout_value(&layout, &(struct metadata_member){0}, bytes);
    uint64_t sign = number->kind == PLAIN_SIGNED ? UINT64_C(1) << (number->bits - 1) : 0;

    return (value ^ sign) - sign;
}

void number_write(const struct number *number, uint8_t *bytes, uint64_t value)
{
    const struct metadata_type type = as_bit_field(number);
    const struct layout layout = {.types = &type};
    uint64_t mask = UINT64_MAX >> ((sizeof value * BITS_PER_BYTE) - number->bits);

    layout_store_bits(&layout, &(struct metadata_member){0}, bytes, value & mask);
}

static unsigned magnitude_bits(const struct number *number)
{
    return number->kind == PLAIN_BOOLEAN ? 1 : number->bits - (number->kind == PLAIN_SIGNED);
}

const char *number_problem(const struct number *old, const struct number *new)
{
    if (old->kind == PLAIN_SIGNED && new->kind != PLAIN_SIGNED) {
        return new->bits < old->bits ? "it is narrowed" : "it is no longer signed";
    }
    if (magnitude_bits(new) < magnitude_bits(old)) {
        return new->bits == old->bits &&new->kind == PLAIN_SIGNED ? "it is signed now, but no wider"
                                                                  : "it is narrowed";
    }
    return NULL;
}

static const struct metadata_member *enumerators_of(const struct layout *layout,
                                                    const struct number *number, unsigned *count)
{
    const struct metadata_type *list = &layout->types[number->enumerators];

    *count = number->enumerators != 0 ? list->count : 0;
    return &layout->members[list->inner];
}

/* The search starts at `hint`, where it mostly ends. */
static bool has_enumerator(const struct number *new, const struct metadata_member *old,
                           unsigned hint)
{
    unsigned count;
    const struct metadata_member *news = enumerators_of(&update.new, new, &count);

    for (unsigned i = 0; i < count; i++) {
        const struct metadata_member *candidate = &news[(hint + i) % count];
        if (candidate->offset == old->offset && candidate->type == old->type) {
            return true;
        }
    }
    return new->enumerators == 0;
}

bool enumerators_are_kept(const struct number *old, const struct number *new)
{
    unsigned count;
    const struct metadata_member *olds = enumerators_of(&update.old, old, &count);

    for (unsigned i = 0; i < count; i++) {
        if (!has_enumerator(new, &olds[i], i)) {
            return false;
        }
    }
    return true;
}

/* A value that has no name is a set of flags, if it isn't zero. */
bool enumerator_is_kept(const struct number *old, const struct number *new, uint64_t value)
{
    unsigned count;
    const struct metadata_member *olds = enumerators_of(&update.old, old, &count);
    bool is_named = false;

    for (unsigned i = 0; i < count; i++) {
        if (olds[i].offset == (uint32_t)value) {
            if (has_enumerator(new, &olds[i], i)) {
                return true;
            }
            is_named = true;
        }
    }
    for (unsigned i = 0; i < count && !is_named; i++) {
        if ((olds[i].offset & value) != 0 && !has_enumerator(new, &olds[i], i)) {
            return false;
        }
    }
    return !is_named;
}
