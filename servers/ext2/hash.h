/* The hashes by which a tree orders its names. */
#ifndef SERVERS_EXT2_HASH_H
#define SERVERS_EXT2_HASH_H

#include "servers/ext2/tree_format.h"

/* Gives a disk that has no trees yet a secret seed, if its own can be guessed. */
void hash_choose_seed(void);

/* The kind that a new tree gets. */
enum hash_kind hash_default_kind(void);

/* As the disk records it. */
uint32_t hash_name(enum hash_kind kind, const char *text, uint32_t length);

/* A second hash, which only we use, to order the names that agree in the first. */
uint32_t hash_tie_breaker(const char *text, uint32_t length);

#endif
