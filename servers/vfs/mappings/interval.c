/* An AVL tree, ordered by start: the heights of two siblings differ by one at most. */
#include "interval.h"

#include <stdbool.h>
#include <stddef.h>

enum side {
    LOWER,
    HIGHER,
};

static int32_t height_of(const struct interval *node)
{
    return node ? node->height : 0;
}

static void summarize(struct interval *node)
{
    node->height = 1;
    node->highest_end = node->end;
    for (int side = LOWER; side <= HIGHER; side++) {
        const struct interval *child = node->children[side];
        if (child && child->height >= node->height) {
            node->height = child->height + 1;
        }
        if (child && child->highest_end > node->highest_end) {
            node->highest_end = child->highest_end;
        }
    }
}

static void set_child(struct interval *parent, int side, struct interval *child)
{
    parent->children[side] = child;
    if (child) {
        child->parent = parent;
    }
}

/* Hangs `other`, which may be NULL, where `node` hangs. */
static void replace(struct interval **tree, const struct interval *node, struct interval *other)
{
    struct interval *parent = node->parent;
    *(parent ? &parent->children[parent->children[HIGHER] == node] : tree) = other;
    if (other) {
        other->parent = parent;
    }
}

/* Lifts one child above the node. */
static void rotate(struct interval **tree, struct interval *node, int side)
{
    struct interval *child = node->children[side];
    replace(tree, node, child);
    set_child(node, side, child->children[!side]);
    set_child(child, !side, node);
    summarize(node);
    summarize(child);
}

static void rebalance_upwards(struct interval **tree, struct interval *node)
{
    while (node) {
        struct interval *parent = node->parent;
        int taller = height_of(node->children[HIGHER]) > height_of(node->children[LOWER]);
        struct interval *child = node->children[taller];
        if (child && child->height > height_of(node->children[!taller]) + 1) {
            if (height_of(child->children[!taller]) > height_of(child->children[taller])) {
                rotate(tree, child, !taller);
            }
            rotate(tree, node, taller);
        } else {
            summarize(node);
        }
        node = parent;
    }
}

void interval_insert(struct interval **tree, struct interval *interval)
{
    struct interval **link = tree;
    interval->parent = NULL;
    while (*link) {
        interval->parent = *link;
        link = &(*link)->children[interval->start >= (*link)->start];
    }
    interval->children[LOWER] = NULL;
    interval->children[HIGHER] = NULL;
    *link = interval;
    rebalance_upwards(tree, interval);
}

void interval_remove(struct interval **tree, struct interval *interval)
{
    struct interval *heir = interval->children[HIGHER];
    if (!heir) {
        replace(tree, interval, interval->children[LOWER]);
        rebalance_upwards(tree, interval->parent);
        return;
    }
    while (heir->children[LOWER]) {
        heir = heir->children[LOWER];
    }
    struct interval *deepest_change = heir->parent == interval ? heir : heir->parent;
    replace(tree, heir, heir->children[HIGHER]);
    replace(tree, interval, heir);
    set_child(heir, LOWER, interval->children[LOWER]);
    set_child(heir, HIGHER, interval->children[HIGHER]);
    rebalance_upwards(tree, deepest_change);
}

static bool reaches_past(const struct interval *node, uint64_t start)
{
    return node && node->highest_end > start;
}

struct interval *interval_first(struct interval *tree, uint64_t start, uint64_t end)
{
    while (reaches_past(tree, start)) {
        if (reaches_past(tree->children[LOWER], start)) {
            tree = tree->children[LOWER];
        } else if (tree->end > start) {
            return tree->start < end && start < end ? tree : NULL;
        } else {
            tree = tree->children[HIGHER];
        }
    }
    return NULL;
}

struct interval *interval_next(struct interval *interval, uint64_t start, uint64_t end)
{
    while (!reaches_past(interval->children[HIGHER], start)) {
        while (interval->parent && interval->parent->children[HIGHER] == interval) {
            interval = interval->parent;
        }
        interval = interval->parent;
        if (!interval || interval->start >= end) {
            return NULL;
        }
        if (interval->end > start) {
            return interval;
        }
    }
    return interval_first(interval->children[HIGHER], start, end);
}
