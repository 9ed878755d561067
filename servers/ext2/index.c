/*
 * An index of large directories, in memory only. One hash table maps a directory and a name to the
 * blocks that may hold it. Every name of an indexed directory is in the table. Nothing is taken
 * out, since a stale record only costs the scan of one block; a table that is full starts again.
 */
#include "servers/ext2/directory.h"

#include <errno.h>
#include <riffle/component.h>
#include <string.h>

#define RECORDS        (1U << 19)
#define RECORD_LIMIT   (RECORDS / 4 * 3)
#define DIRECTORIES    256U
#define SMALLEST_BYTES (4U << 10)
#define LARGEST_BYTES  (4U << 20)
#define SMALLEST_ENTRY 12U

#define HASH_MULTIPLIER 0x9e3779b97f4a7c15ULL

struct RIFFLE_PINNED record {
    uint16_t tag; /* more bits of the hash; zero: unused */
    uint16_t block_index;
};
_Static_assert(LARGEST_BYTES >> SMALLEST_BLOCK_LOG <= UINT16_MAX, "a block's index fits a record");
_Static_assert(LARGEST_BYTES / SMALLEST_ENTRY < RECORD_LIMIT, "one directory fits the table");

struct indexed_directory {
    uint32_t number; /* of its inode; zero: unused */
    uint32_t salt;   /* new each time it is indexed, so that no earlier record matches */
    uint32_t first_gap;
};

static struct indexed_directory directories[DIRECTORIES];
static struct record *records; /* bulk memory */
static uint32_t record_count;
static uint32_t last_salt;
static uint64_t hash_seed;

static void clear(void)
{
    memset(records, 0, RECORDS * sizeof *records);
    memset(directories, 0, sizeof directories);
    record_count = 0;
}

int index_open(void)
{
    if (!records) {
        records = component_bulk(RECORDS * sizeof *records);
    } else if (record_count != 0) {
        clear();
    }
    return records ? kernel_random(&hash_seed, sizeof hash_seed) : -ENOMEM;
}

static struct indexed_directory *record_of(const struct inode *directory)
{
    struct indexed_directory *indexed = &directories[directory->number % DIRECTORIES];
    return indexed->number == directory->number ? indexed : NULL;
}

static struct index_search begin_search(uint32_t salt, const char *text, uint32_t length)
{
    uint64_t hash = (hash_seed + salt) * HASH_MULTIPLIER;
    for (uint32_t i = 0; i < length; i++) {
        hash = (hash ^ (hash >> 32) ^ (uint8_t)text[i]) * HASH_MULTIPLIER;
    }
    return (struct index_search){.position = (hash >> 32) % RECORDS,
                                 .tag = (uint16_t)(hash >> 16) | 1U};
}

bool index_next(struct index_search *search, uint32_t *block_index)
{
    while (records[search->position].tag != 0) {
        const struct record *record = &records[search->position];
        search->position = (search->position + 1) % RECORDS;
        if (record->tag == search->tag) {
            *block_index = record->block_index;
            return true;
        }
    }
    return false;
}

static void insert(struct index_search search, uint32_t block_index)
{
    uint32_t known = 0;
    while (index_next(&search, &known)) {
        if (known == block_index) {
            return;
        }
    }
    records[search.position] = (struct record){.tag = search.tag, .block_index = block_index};
    record_count++;
}

static bool build(const struct inode *directory)
{
    uint64_t size = inode_size(directory);
    if (size <= SMALLEST_BYTES || size > LARGEST_BYTES) {
        return false;
    }
    if (record_count + size / SMALLEST_ENTRY > RECORD_LIMIT) {
        clear();
    }
    uint32_t salt = ++last_salt;
    struct cursor cursor = directory_cursor(directory, 0, UINT32_MAX);
    int status;
    while ((status = directory_next(&cursor)) > 0) {
        if (cursor.inode != 0) {
            insert(begin_search(salt, cursor.entry->name, cursor.entry->name_length),
                   (cursor.next - 1) / volume.block_size);
        }
    }
    if (status == 0) {
        directories[directory->number % DIRECTORIES] =
            (struct indexed_directory){.number = directory->number, .salt = salt};
    }
    return status == 0;
}

bool index_search(const struct inode *directory, const struct name *name,
                  struct index_search *search)
{
    if (!record_of(directory) && !build(directory)) {
        return false;
    }
    *search = begin_search(record_of(directory)->salt, name->text, name->length);
    return true;
}

uint32_t index_first_gap(const struct inode *directory)
{
    const struct indexed_directory *indexed = record_of(directory);
    return indexed ? indexed->first_gap : 0;
}

void index_note_added(const struct inode *directory, const struct name *name, uint32_t offset)
{
    struct indexed_directory *indexed = record_of(directory);
    if (!indexed) {
        return;
    }
    if (record_count >= RECORD_LIMIT || inode_size(directory) > LARGEST_BYTES) {
        indexed->number = 0;
        return;
    }
    insert(begin_search(indexed->salt, name->text, name->length), offset / volume.block_size);
    indexed->first_gap = offset;
}

/* The entry may have merged with the one before it, so only its block's start is sure to be one. */
void index_note_removed(const struct inode *directory, uint32_t block_index)
{
    struct indexed_directory *indexed = record_of(directory);
    if (indexed && block_index * volume.block_size < indexed->first_gap) {
        indexed->first_gap = block_index * volume.block_size;
    }
}

void index_forget(const struct inode *directory)
{
    struct indexed_directory *indexed = record_of(directory);
    if (indexed) {
        indexed->number = 0;
    }
}
