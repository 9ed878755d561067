/* The name under which each file with several names was sent: a hash table with chains. */
#include <stdlib.h>
#include <string.h>

#include "userland/init/init.h"

#define FIRST_BUCKETS 61

struct sent_file {
    struct sent_file *next;
    dev_t device;
    ino_t inode;
    char name[];
};

static struct sent_file **buckets;
static size_t bucket_count;
static size_t file_count;

static void insert(struct sent_file *file)
{
    struct sent_file **bucket = &buckets[file->inode % bucket_count];
    file->next = *bucket;
    *bucket = file;
}

/* Hands over every file, and frees the table itself. */
static void empty(struct sent_file **table, size_t count, void (*take)(struct sent_file *))
{
    for (size_t index = 0; index < count; index++) {
        while (table[index]) {
            struct sent_file *file = table[index];
            table[index] = file->next;
            take(file);
        }
    }
    free((void *)table);
}

/* An odd count spreads the inodes of different groups, whose numbers differ by powers of two. */
static bool grow(void)
{
    struct sent_file **old = buckets;
    size_t old_count = bucket_count;
    size_t count = old ? (2 * old_count) + 1 : FIRST_BUCKETS;
    struct sent_file **larger = (struct sent_file **)calloc(count, sizeof *larger);
    if (!larger) {
        return false;
    }
    buckets = larger;
    bucket_count = count;
    empty(old, old_count, insert);
    return true;
}

const char *hard_links_find(const struct stat *status)
{
    const struct sent_file *file = buckets ? buckets[status->st_ino % bucket_count] : NULL;
    while (file && (file->inode != status->st_ino || file->device != status->st_dev)) {
        file = file->next;
    }
    return file ? file->name : NULL;
}

void hard_links_add(const struct stat *status, const char *name)
{
    if (status->st_nlink < 2 || (file_count == bucket_count && !grow())) {
        return;
    }
    size_t size = strlen(name) + 1;
    struct sent_file *file = malloc(sizeof *file + size);
    if (file) {
        file->device = status->st_dev;
        file->inode = status->st_ino;
        memcpy(file->name, name, size);
        insert(file);
        file_count++;
    }
}

static void discard(struct sent_file *file)
{
    free(file);
}

void hard_links_forget(void)
{
    empty(buckets, bucket_count, discard);
    buckets = NULL;
    bucket_count = 0;
    file_count = 0;
}
