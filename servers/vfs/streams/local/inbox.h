/*
 * What a socket has yet to receive: a queue of letters, each from one send. A letter's header and
 * bytes are in bulk memory. Only the files that come with it are on the heap, in a parcel.
 */
#ifndef SERVERS_VFS_STREAMS_LOCAL_INBOX_H
#define SERVERS_VFS_STREAMS_LOCAL_INBOX_H

#include "chain.h"
#include "parcel.h"
#include "sender.h"

#include <riffle/annotations.h>
#include <sys/socket.h>
#include <sys/un.h>

struct RIFFLE_PINNED local_name {
    uint32_t size; /* of the address; zero if there is none */
    /* A struct sockaddr_un, with room for a NUL after the longest path. */
    uint8_t address[sizeof(struct sockaddr_un) + 1];
};

struct RIFFLE_PINNED letter {
    uint32_t size;
    struct sender sender;
    struct local_name name; /* a datagram's sender's. No more of it is stored than its size */
};

struct inbox {
    struct chain chain;
    uint32_t letters;
    uint32_t unread;       /* bytes, of all of them */
    uint32_t taken;        /* bytes of the first, if a stream has read some of it */
    uint32_t first_number; /* letters are numbered, so that a parcel can name its own */
    struct shelf shelf;
};

/* What counts against SO_SNDBUF: the bytes, and something for each letter. */
uint32_t inbox_load(const struct inbox *inbox);

/* `parcel` may be NULL. It is the inbox's only if this succeeds. */
int inbox_add(struct inbox *inbox, const struct letter *letter, struct buffer bytes,
              struct parcel *parcel);

/* Reads the header that is at the place, and moves that on to the letter's bytes. */
void inbox_read_header(struct chain_place *place, struct letter *letter);

/* The first parcel, if it belongs to the letter that has `index` others before it. */
struct parcel *inbox_parcel(const struct inbox *inbox, uint32_t index);

/* `count` more bytes of the first letter have been read. Its parcel is discarded with the first. */
void inbox_consume(struct inbox *inbox, const struct letter *first, uint32_t count);

bool inbox_is_empty(const struct inbox *inbox);
void inbox_clear(struct inbox *inbox);

#endif
