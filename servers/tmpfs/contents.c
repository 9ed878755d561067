/*
 * A file's pages are the leaves of a tree whose inner nodes are pages of page numbers. A hole has
 * no page. Past the file's end there are only zeros, so a file grows by changing its size alone.
 */
#include "tmpfs.h"

#include <errno.h>
#include <string.h>

#define MOST_LEVELS    3
#define LARGEST_FILE   ((uint64_t)PAGE_BYTES << (INDEX_BITS * MOST_LEVELS))
#define SECTORS_A_PAGE (PAGE_BYTES / 512)

static const uint8_t zeros[PAGE_BYTES];

/* How many pages of the file a tree of this height covers. */
static uint64_t span(uint32_t height)
{
    return 1UL << (INDEX_BITS * height);
}

static uint32_t *slots_of(uint32_t page)
{
    return (uint32_t *)store_page(page);
}

static uint32_t pages_in(uint32_t page, uint32_t height)
{
    return height > 0 ? store.trees[page].pages : 1;
}

static bool fill_slot(struct inode *file, uint32_t *slot, uint32_t height)
{
    do {
        *slot = store_take_page();
    } while (*slot == 0 && sweep_one_tree() != 0);
    if (*slot && height > 0) {
        store.trees[*slot].pages = 1;
    }
    file->attributes.sectors += *slot ? SECTORS_A_PAGE : 0;
    return *slot != 0;
}

/* Returns the file's page at that index. NULL for a hole, unless `fills` and there is room. */
static uint8_t *descend(struct inode *file, uint64_t index, bool fills)
{
    if (index >= span(file->height)) {
        return NULL;
    }
    uint32_t passed[MOST_LEVELS];
    uint32_t *slot = &file->top_page;
    for (uint32_t depth = 0, height = file->height;; depth++, height--) {
        if (*slot == 0) {
            if (!fills || !fill_slot(file, slot, height)) {
                return NULL;
            }
            for (uint32_t above = 0; above < depth; above++) {
                store.trees[passed[above]].pages++;
            }
        }
        if (height == 0) {
            return store_page(*slot);
        }
        passed[depth] = *slot;
        slot = &slots_of(*slot)[(index >> (INDEX_BITS * (height - 1))) % INDEX_SLOTS];
    }
}

static uint8_t *page_to_write(struct inode *file, uint64_t index)
{
    for (; index >= span(file->height); file->height++) {
        uint32_t top = 0;
        if (file->top_page) {
            if (!fill_slot(file, &top, file->height + 1)) {
                return NULL;
            }
            slots_of(top)[0] = file->top_page;
            store.trees[top].pages += pages_in(file->top_page, file->height);
        }
        file->top_page = top;
    }
    return descend(file, index, true);
}

/* Cuts off all but the first `kept` pages of a tree, for sweep.c to free. Returns how many. */
/* NOLINTNEXTLINE(misc-no-recursion): it goes MOST_LEVELS deep at most. */
static uint32_t prune(uint32_t *slot, uint32_t height, uint64_t kept)
{
    uint32_t count = 0;
    if (kept == 0) {
        count = pages_in(*slot, height);
        sweep_add_tree(*slot, height);
        *slot = 0;
    } else if (height > 0) {
        uint32_t *slots = slots_of(*slot);
        uint64_t each = span(height - 1);
        for (uint64_t i = kept / each; i < INDEX_SLOTS; i++) {
            if (slots[i]) {
                count += prune(&slots[i], height - 1, kept > i * each ? kept - (i * each) : 0);
            }
        }
        store.trees[*slot].pages -= count;
    }
    return count;
}

static void clear_past_end(struct inode *file)
{
    uint64_t size = file->attributes.size;
    if (file->top_page) {
        uint64_t kept = (size + PAGE_BYTES - 1) / PAGE_BYTES;
        file->attributes.sectors -= prune(&file->top_page, file->height, kept) * SECTORS_A_PAGE;
    }
    file->height = file->top_page ? file->height : 0;
    uint8_t *last = descend(file, size / PAGE_BYTES, false);
    if (last) {
        memset(last + (size % PAGE_BYTES), 0, PAGE_BYTES - (size % PAGE_BYTES));
    }
}

int contents_resize(struct inode *file, uint64_t size)
{
    if (size > LARGEST_FILE) {
        return -EFBIG;
    }
    bool shrinks = size < file->attributes.size;
    file->attributes.size = size;
    if (shrinks) {
        clear_past_end(file);
    }
    return 0;
}

static uint64_t smaller(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

int64_t contents_read(struct inode *file, uint64_t offset, struct buffer bytes)
{
    uint64_t size = file->attributes.size;
    uint64_t count = offset < size ? smaller(bytes.size, size - offset) : 0;
    for (uint64_t done = 0; done < count;) {
        uint64_t within = (offset + done) % PAGE_BYTES;
        uint64_t piece = smaller(PAGE_BYTES - within, count - done);
        const uint8_t *page = descend(file, (offset + done) / PAGE_BYTES, false);
        int error = buffer_write(bytes, done, page ? page + within : zeros, piece);
        if (error) {
            return error;
        }
        done += piece;
    }
    return (int64_t)count;
}

int64_t contents_write(struct inode *file, uint64_t offset, struct buffer bytes)
{
    if (offset >= LARGEST_FILE) {
        return -EFBIG;
    }
    uint64_t count = smaller(bytes.size, LARGEST_FILE - offset);
    uint64_t done = 0;
    int error = 0;
    while (done < count && !error) {
        uint64_t within = (offset + done) % PAGE_BYTES;
        uint64_t piece = smaller(PAGE_BYTES - within, count - done);
        uint8_t *page = page_to_write(file, (offset + done) / PAGE_BYTES);
        error = page ? buffer_read(bytes, done, page + within, piece) : -ENOSPC;
        done += error ? 0 : piece;
    }
    /* A short count would hide the caller's bad buffer from it. */
    done = error == -EFAULT ? 0 : done;
    if (done > 0 && offset + done > file->attributes.size) {
        file->attributes.size = offset + done;
    }
    if (error) {
        clear_past_end(file);
    }
    return done > 0 ? (int64_t)done : error;
}
