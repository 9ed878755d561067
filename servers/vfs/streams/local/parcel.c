/*
 * Releasing a parcel may close a socket, which discards its own parcels, and so on as far as a user
 * has nested them. So a discarded parcel only joins a list, which a loop empties between handlers.
 */
#include "parcel.h"

#include "servers/vfs/quota.h"
#include "socket.h"

#include <errno.h>
#include <stdlib.h>

static LIST_HEAD(, shelf) stocked; /* the shelves that hold a parcel */
static struct parcel *discarded;
static bool has_suspects;

int parcel_create(struct file *const *files, uint32_t count, struct parcel **parcel)
{
    uint32_t payer = 0;
    if (!quota_take(QUOTA_FILES_IN_FLIGHT, count, &payer)) {
        return -ETOOMANYREFS;
    }
    struct parcel *created = calloc(1, sizeof *created + (count * sizeof created->files[0]));
    if (!created) {
        quota_return(QUOTA_FILES_IN_FLIGHT, count, payer);
        return -ENOMEM;
    }
    created->payer = payer;
    created->count = count;
    for (uint32_t i = 0; i < count; i++) {
        created->files[i] = files[i];
        files[i]->references++;
        files[i]->in_flight++;
    }
    *parcel = created;
    return 0;
}

void parcel_discard(struct parcel *parcel)
{
    parcel->next = discarded;
    discarded = parcel;
}

void parcel_release_discarded(void)
{
    while (discarded) {
        struct parcel *parcel = discarded;
        discarded = parcel->next;
        for (uint32_t i = 0; i < parcel->count; i++) {
            parcel->files[i]->in_flight--;
            file_release(parcel->files[i]);
        }
        quota_return(QUOTA_FILES_IN_FLIGHT, parcel->count, parcel->payer);
        free(parcel);
    }
}

void shelf_add(struct shelf *shelf, struct parcel *parcel)
{
    *(shelf->last ? &shelf->last->next : &shelf->first) = parcel;
    shelf->last = parcel;
    if (shelf->count++ == 0) {
        LIST_INSERT_HEAD(&stocked, shelf, in_stocked);
    }
}

void shelf_discard_first(struct shelf *shelf)
{
    struct parcel *parcel = shelf->first;
    shelf->first = parcel->next;
    if (--shelf->count == 0) {
        shelf->last = NULL;
        LIST_REMOVE(shelf, in_stocked);
        shelf->in_stocked.le_next = NULL;
        shelf->in_stocked.le_prev = NULL;
    }
    parcel_discard(parcel);
}

void shelf_discard_all(struct shelf *shelf)
{
    while (shelf->first) {
        shelf_discard_first(shelf);
    }
}

/* Only a file that has one can be part of a cycle. */
static struct shelf *stocked_shelf_of(const struct file *file)
{
    return file->local && file->local->inbox.shelf.first ? &file->local->inbox.shelf : NULL;
}

void parcel_suspect(const struct file *file)
{
    has_suspects |= stocked_shelf_of(file) != NULL;
}

bool parcel_needs_collection(void)
{
    return has_suspects;
}

static void reach(struct shelf *shelf, struct shelf **to_search)
{
    if (shelf && !shelf->is_reachable) {
        shelf->is_reachable = true;
        shelf->next_to_search = *to_search;
        *to_search = shelf;
    }
}

/* A program can reach a socket that more than parcels hold, and all that lies on its shelf. */
static void mark_reachable(void)
{
    struct shelf *to_search = NULL;
    for (struct shelf *shelf = LIST_FIRST(&stocked); shelf; shelf = LIST_NEXT(shelf, in_stocked)) {
        if (shelf->owner->references > shelf->owner->in_flight) {
            reach(shelf, &to_search);
        }
    }
    while (to_search) {
        struct shelf *shelf = to_search;
        to_search = shelf->next_to_search;
        shelf->next_to_search = NULL;
        for (const struct parcel *parcel = shelf->first; parcel; parcel = parcel->next) {
            for (uint32_t i = 0; i < parcel->count; i++) {
                reach(stocked_shelf_of(parcel->files[i]), &to_search);
            }
        }
    }
}

void parcel_collect(void)
{
    if (!has_suspects) {
        return;
    }
    has_suspects = false;
    mark_reachable();
    for (struct shelf *next = LIST_FIRST(&stocked); next;) {
        struct shelf *shelf = next;
        next = LIST_NEXT(shelf, in_stocked);
        if (!shelf->is_reachable) {
            shelf_discard_all(shelf);
        }
        shelf->is_reachable = false;
    }
    parcel_release_discarded();
}
