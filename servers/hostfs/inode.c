/*
 * An inode's number is worked out from its share and its file's identity, so a file keeps it
 * however often it is forgotten. Only if another file in the table has that number does it get a
 * different one.
 */
#include "hostfs.h"

#include "interfaces/protocols/transport.h"
#include "lib/order.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define SHARE_SHIFT 29
#define SERIAL_MASK ((1U << SHARE_SHIFT) - 1)
#define ROOT_SERIAL 1U
#define SCATTER     0x9e3779b97f4a7c15ULL /* 2^64 by the golden ratio */
#define PROBE_STEP  0x13c6ef37U           /* odd, so that it reaches every number */

#define MOST_IDLE    256 /* each makes a move longer */
#define FEWEST_IDLE  32  /* vfs may use those that it has met in the same call */
#define USUAL_INODES 12288
#define MOST_INODES  16384

_Static_assert((uint32_t)TRANSPORT_DEVICES << SHARE_SHIFT <= SHARE_FIRST_UNUSED_INODE,
               "each share has numbers of its own");

static struct share shares[TRANSPORT_DEVICES];
static RB_HEAD(numbers, inode) numbers;
static RB_HEAD(identities, inode) identities; /* without the disowned */
static TAILQ_HEAD(idle_inodes, inode) idle = TAILQ_HEAD_INITIALIZER(idle); /* oldest first */
static uint32_t inode_count;
static uint32_t idle_count;

static int compare_numbers(const struct inode *first, const struct inode *second)
{
    return ORDER(first->number, second->number);
}

static int compare_identities(const struct inode *first, const struct inode *second)
{
    int order = ORDER(first->share->number, second->share->number);
    return order ? order : ORDER(first->status.identity, second->status.identity);
}

RB_GENERATE_STATIC(numbers, inode, by_number, compare_numbers)
RB_GENERATE_STATIC(identities, inode, by_identity, compare_identities)

static struct inode *with_number(uint32_t number)
{
    struct inode key;
    key.number = number;
    return RB_FIND(numbers, &numbers, &key);
}

static struct inode *with_identity(struct share *share, uint64_t identity)
{
    struct inode key;
    key.share = share;
    key.status.identity = identity;
    return RB_FIND(identities, &identities, &key);
}

uint32_t inode_root_number(uint32_t share)
{
    return share << SHARE_SHIFT | ROOT_SERIAL;
}

/* On the shared folder's own file system, QEMU's identity is twice the host's inode, plus one. */
static uint32_t free_number(const struct share *share, uint64_t identity)
{
    uint64_t rotated = identity >> 1 | ~identity << 63;
    uint32_t serial = (uint32_t)(rotated ^ ((rotated >> SHARE_SHIFT) * SCATTER >> 32));
    for (;; serial += PROBE_STEP) {
        uint32_t number = share->number << SHARE_SHIFT | (serial & SERIAL_MASK);
        if ((serial & SERIAL_MASK) > ROOT_SERIAL && !with_number(number)) {
            return number;
        }
    }
}

uint32_t inode_number_for(struct share *share, uint64_t identity)
{
    const struct inode *inode = with_identity(share, identity);
    return inode ? inode->number : free_number(share, identity);
}

static bool is_idle(const struct inode *inode)
{
    return !inode->is_held && inode->children == 0;
}

static void join_idle(struct inode *inode)
{
    if (inode->is_disowned) {
        TAILQ_INSERT_HEAD(&idle, inode, among_idle);
    } else {
        TAILQ_INSERT_TAIL(&idle, inode, among_idle);
    }
    idle_count++;
}

static void leave_idle(struct inode *inode)
{
    TAILQ_REMOVE(&idle, inode, among_idle);
    idle_count--;
}

void inode_set_use(struct inode *inode, bool is_held, uint32_t children)
{
    if (is_idle(inode)) {
        leave_idle(inode);
    }
    inode->is_held = is_held || inode == inode->share->root;
    inode->children = children;
    if (is_idle(inode)) {
        join_idle(inode);
    }
}

static struct inode *create(struct share *share, const struct status *status, uint32_t number)
{
    struct inode *inode = inode_count < MOST_INODES ? calloc(1, sizeof *inode) : NULL;
    if (inode) {
        inode->number = number;
        inode->share = share;
        inode->status = *status;
        RB_INSERT(numbers, &numbers, inode);
        RB_INSERT(identities, &identities, inode);
        join_idle(inode);
        inode_count++;
    }
    return inode;
}

static void remove_places(struct inode *inode)
{
    while (!LIST_EMPTY(&inode->places)) {
        place_remove(LIST_FIRST(&inode->places));
    }
}

static void destroy(struct inode *inode)
{
    inode_disown(inode);
    open_close_all(inode);
    leave_idle(inode);
    RB_REMOVE(numbers, &numbers, inode);
    inode_count--;
    free(inode);
}

void inode_disown(struct inode *inode)
{
    if (!inode->is_disowned) {
        inode->is_disowned = true;
        RB_REMOVE(identities, &identities, inode);
        remove_places(inode);
    }
}

bool inode_is(const struct inode *inode, const struct status *status)
{
    return inode->status.identity == status->identity &&
           (inode->status.attributes.mode & S_IFMT) == (status->attributes.mode & S_IFMT);
}

struct inode *inode_for(struct share *share, const struct status *status)
{
    struct inode *inode = with_identity(share, status->identity);
    if (inode && !inode_is(inode, status)) {
        if (inode->is_held) {
            inode_disown(inode);
            inode = NULL;
        } else {
            remove_places(inode);
        }
    }
    if (!inode) {
        return create(share, status, free_number(share, status->identity));
    }
    inode->status = *status;
    inode_set_use(inode, inode->is_held, inode->children);
    return inode;
}

static int make_root(struct share *share)
{
    struct status status;
    int error = host_status(share, share->top, &status);
    if (error || !S_ISDIR(status.attributes.mode)) {
        return error ? error : -EIO;
    }
    share->root = create(share, &status, inode_root_number(share->number));
    if (!share->root) {
        return -ENFILE;
    }
    inode_set_use(share->root, true, 0);
    return 0;
}

static int connect_share(struct share *share)
{
    int error = host_connect(share);
    for (struct inode *inode = RB_MIN(numbers, &numbers); inode && !error;
         inode = RB_NEXT(numbers, &numbers, inode)) {
        if (inode->share == share) {
            open_again(inode);
        }
    }
    return error;
}

int inode_find(uint32_t number, struct inode **inode)
{
    if (number >> SHARE_SHIFT >= TRANSPORT_DEVICES) {
        return -ESTALE;
    }
    struct share *share = &shares[number >> SHARE_SHIFT];
    share->number = number >> SHARE_SHIFT;
    int error = share->is_connected ? 0 : connect_share(share);
    error = error || share->root ? error : make_root(share);
    *inode = with_number(number);
    return error || *inode ? error : -ESTALE;
}

bool inodes_are_scarce(void)
{
    return inode_count - idle_count >= USUAL_INODES;
}

void inodes_trim(void)
{
    /* A few idle inodes can fill the table, with the folders above them. */
    for (bool was_full = inode_count >= MOST_INODES; was_full && idle_count > 0;) {
        destroy(TAILQ_FIRST(&idle));
    }
    while (idle_count > (inode_count > USUAL_INODES ? FEWEST_IDLE : MOST_IDLE) ||
           (idle_count > 0 && TAILQ_FIRST(&idle)->is_disowned)) {
        destroy(TAILQ_FIRST(&idle));
    }
}
