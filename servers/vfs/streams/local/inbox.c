/* A letter stays whole in the chain until its last byte has been read. */
#include "inbox.h"

/* So that a socket holds hundreds of small letters, as on Linux, and one read is short work. */
#define LETTER_LOAD 256

#define FIXED_HEADER ((uint32_t)offsetof(struct letter, name.address))

uint32_t inbox_load(const struct inbox *inbox)
{
    return inbox->unread + (inbox->letters * LETTER_LOAD);
}

int inbox_add(struct inbox *inbox, const struct letter *letter, struct buffer bytes,
              struct parcel *parcel)
{
    int error = chain_append(&inbox->chain, letter, FIXED_HEADER + letter->name.size, bytes);
    if (error) {
        return error;
    }
    if (parcel) {
        parcel->letter = inbox->first_number + inbox->letters;
        shelf_add(&inbox->shelf, parcel);
    }
    inbox->letters++;
    inbox->unread += letter->size;
    return 0;
}

void inbox_read_header(struct chain_place *place, struct letter *letter)
{
    chain_read(place, letter, FIXED_HEADER);
    chain_read(place, letter->name.address, letter->name.size);
}

struct parcel *inbox_parcel(const struct inbox *inbox, uint32_t index)
{
    struct parcel *parcel = inbox->shelf.first;
    return parcel && parcel->letter == inbox->first_number + index ? parcel : NULL;
}

void inbox_consume(struct inbox *inbox, const struct letter *first, uint32_t count)
{
    if (inbox_parcel(inbox, 0)) {
        shelf_discard_first(&inbox->shelf);
    }
    inbox->unread -= count;
    inbox->taken += count;
    if (inbox->taken == first->size) {
        chain_drop(&inbox->chain, FIXED_HEADER + first->name.size + first->size);
        inbox->taken = 0;
        inbox->letters--;
        inbox->first_number++;
    }
}

bool inbox_is_empty(const struct inbox *inbox)
{
    return inbox->letters == 0 && inbox->shelf.count == 0;
}

void inbox_clear(struct inbox *inbox)
{
    chain_drop(&inbox->chain, inbox->chain.size);
    shelf_discard_all(&inbox->shelf);
    inbox->letters = 0;
    inbox->unread = 0;
    inbox->taken = 0;
}
