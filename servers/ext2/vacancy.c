/*
 * Which groups have a free block or a free inode, so that a search passes any number of full groups
 * in a few steps. It is a binary tree in an array: node N has the children 2N and 2N + 1, the
 * groups are the leaves, and each node has the bits of all below it.
 */
#include "servers/ext2/volume.h"

#include <errno.h>
#include <stdlib.h>

static uint8_t *nodes;
static uint32_t first_leaf;

int vacancy_open(void)
{
    first_leaf = 1;
    while (first_leaf < volume.groups) {
        first_leaf *= 2;
    }
    free(nodes);
    nodes = calloc(2UL * first_leaf, sizeof *nodes);
    return nodes ? 0 : -ENOMEM;
}

void vacancy_note(uint32_t group, const struct disk_group *descriptor)
{
    uint8_t bits =
        (descriptor->free_blocks ? VACANT_BLOCK : 0) | (descriptor->free_inodes ? VACANT_INODE : 0);
    for (uint32_t node = first_leaf + group; node != 0 && nodes[node] != bits; node /= 2) {
        nodes[node] = bits;
        bits |= nodes[node ^ 1];
    }
}

uint32_t vacancy_find(enum vacancy wanted, uint32_t group)
{
    if (group >= volume.groups) {
        return volume.groups;
    }
    uint32_t node = first_leaf + group;
    while (!(nodes[node] & wanted)) {
        while (node % 2 == 1) {
            node /= 2;
        }
        if (node++ == 0) {
            return volume.groups;
        }
    }
    while (node < first_leaf) {
        node = 2 * node + !(nodes[2UL * node] & wanted);
    }
    return node - first_leaf;
}
