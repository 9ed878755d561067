/*
 * The messages of 9P2000.L: one question is put together, exchanged, and its answer taken apart.
 * Taking more than the answer has gives zeros, and makes wire_status fail.
 */
#ifndef SERVERS_HOSTFS_WIRE_H
#define SERVERS_HOSTFS_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of a file's bytes or a directory's entries, in one message. */
#define WIRE_DATA_BYTES (128U << 10)

/* Of questions. An answer's is the next number. */
enum wire_type {
    WIRE_STATISTICS = 8,
    WIRE_OPEN = 12,
    WIRE_CREATE = 14,
    WIRE_MAKE_SYMLINK = 16,
    WIRE_MAKE_NODE = 18,
    WIRE_READ_LINK = 22,
    WIRE_GET_ATTRIBUTES = 24,
    WIRE_SET_ATTRIBUTES = 26,
    WIRE_READ_DIRECTORY = 40,
    WIRE_SYNC = 50,
    WIRE_LINK = 70,
    WIRE_MAKE_DIRECTORY = 72,
    WIRE_RENAME = 74,
    WIRE_UNLINK = 76,
    WIRE_VERSION = 100,
    WIRE_ATTACH = 104,
    WIRE_WALK = 110,
    WIRE_READ = 116,
    WIRE_WRITE = 118,
    WIRE_CLOSE = 120,
};

/* Comes before all else, and may be repeated. False without memory. */
bool wire_start(void);

void wire_begin(enum wire_type type);
void wire_put_16(uint16_t value);
void wire_put_32(uint32_t value);
void wire_put_64(uint64_t value);
void wire_put_text(const char *text, size_t length);
/* Room in the question, for the caller to fill. */
uint8_t *wire_reserve(size_t size);

/* Returns zero, the host's error as one of ours, or the transport's. */
int wire_exchange(uint32_t device);

uint8_t wire_take_8(void);
uint16_t wire_take_16(void);
uint32_t wire_take_32(void);
uint64_t wire_take_64(void);
/* NULL if there are not so many. */
const uint8_t *wire_take_bytes(size_t size);
/* The number that tells a file from all others of its share, out of a `qid`. */
uint64_t wire_take_identity(void);
size_t wire_left(void);

/* Zero, or -EIO if the answer was too short. */
int wire_status(void);

#endif
