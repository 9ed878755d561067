/* The tree of intervals, against a search of them all. */
#include "servers/vfs/mappings/interval.h"
#include "test/check.h"

#define COUNT       300
#define POINTS      1000
#define MOST_HEIGHT 11 /* of an AVL tree of COUNT nodes */

static struct interval intervals[COUNT];

static struct interval random_interval(void)
{
    uint64_t start = random() % POINTS;
    uint64_t length = 1 + (random() % (random() % 8 ? 10 : POINTS));
    return (struct interval){.start = start, .end = start + length};
}

static bool is_found_by(const struct interval *interval, const struct interval *range)
{
    return interval->owner && interval->start < range->end && range->start < interval->end;
}

TEST(a_search_finds_each_overlap_once_and_in_order)
{
    struct interval *tree = NULL;
    for (int step = 0; step < 50000; step++) {
        struct interval *chosen = &intervals[random() % COUNT];
        if (chosen->owner) {
            interval_remove(&tree, chosen);
            chosen->owner = NULL;
        } else {
            *chosen = random_interval();
            chosen->owner = chosen;
            interval_insert(&tree, chosen);
        }
        CHECK(!tree || tree->height <= MOST_HEIGHT);
        struct interval range = random_interval();
        bool is_found[COUNT] = {false};
        uint64_t last_start = 0;
        for (struct interval *next = interval_first(tree, range.start, range.end); next;
             next = interval_next(next, range.start, range.end)) {
            CHECK(next->start >= last_start && !is_found[next - intervals]);
            is_found[next - intervals] = true;
            last_start = next->start;
        }
        for (int index = 0; index < COUNT; index++) {
            CHECK_EQUAL(is_found[index], is_found_by(&intervals[index], &range));
        }
    }
}
