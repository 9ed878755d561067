/* The entries stay in memory. Contents are cached in pieces, each of which has one place. */
#include "image.h"

#include "interfaces/protocols/block.h"
#include "servers/vfs/buffer.h"

#include <errno.h>
#include <riffle/component.h>
#include <riffle/reserve.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#define PIECE_BYTES   0x10000U
#define PLACES        64
#define ATTEMPT_LIMIT 16 /* while the driver is being restarted */
#define UNUSED        0  /* in place of a piece's number, plus one */
#define SPOILT        UINT32_MAX

struct RIFFLE_PINNED image_memory {
    uint8_t pieces[PLACES][PIECE_BYTES];
    uint32_t held[PLACES];
    struct release_header header;
    struct release_entry entries[];
};

static struct image_memory *memory;
static uint64_t image_bytes;

static int64_t call_driver(struct message *message)
{
    const struct payload request = message->payload;
    int64_t result = -ESRCH;
    for (int tries = 0; tries < ATTEMPT_LIMIT && (result == -ESRCH || result == -EOWNERDEAD);
         tries++) {
        message->payload = request;
        result = ipc_call(ENDPOINT_VIRTIO_BLK, message);
    }
    return result;
}

static int read_disk(uint64_t offset, void *to, uint64_t size)
{
    struct block_request place = {.disk = BLOCK_DISK_RELEASE, .offset = offset};
    return call_driver(MESSAGE_OF(block_read_call(place, buffer_out(to, size)))) < 0 ? -EIO : 0;
}

static bool is_sound(uint32_t number)
{
    const struct release_entry *entry = &memory->entries[number];
    bool is_directory = S_ISDIR(entry->mode);
    uint64_t end = is_directory ? memory->header.entry_count : image_bytes;
    return entry->name_length <= sizeof entry->name && entry->parent <= number &&
           entry->start <= end && entry->size <= end - entry->start;
}

static const char *read_entries(void)
{
    union block_info_call call =
        block_info_call((struct block_request){.disk = BLOCK_DISK_RELEASE});
    union {
        struct release_header header;
        uint8_t sector[BLOCK_SECTOR_BYTES];
    } first;
    if (call_driver(&call.message) < 0 || read_disk(0, &first, sizeof first) != 0) {
        return "can't be read";
    }
    image_bytes = call.reply.bytes;
    uint32_t count = first.header.entry_count;
    if (memcmp(first.header.magic, RELEASE_MAGIC, sizeof first.header.magic) != 0 ||
        first.header.version != RELEASE_VERSION || count == 0 ||
        count > UINT32_MAX - IMAGE_FIRST_INODE) {
        return "is not this release's";
    }
    size_t size = __builtin_align_up(sizeof first.header + (count * sizeof *memory->entries),
                                     BLOCK_SECTOR_BYTES);
    memory = component_bulk(sizeof *memory + size);
    if (!memory || read_disk(0, &memory->header, size) != 0) {
        return "is cut short, or has too many files";
    }
    for (uint32_t number = 0; number < count; number++) {
        if (!is_sound(number)) {
            return "is damaged";
        }
    }
    return NULL;
}

uint32_t image_open(void)
{
    const char *problem = read_entries();
    if (problem) {
        component_abort("the release's image, which must be the third virtio disk, %s", problem);
    }
    /* The place that is used when memory is short gets its frames now. */
    memset(memory->pieces[0], 0, PIECE_BYTES);
    memory->held[0] = SPOILT;
    return memory->header.entry_count;
}

const struct release_entry *image_entry(uint32_t number)
{
    return &memory->entries[number];
}

struct name image_name(uint32_t number)
{
    struct name name = {.length = image_entry(number)->name_length};
    memcpy(name.text, image_entry(number)->name, name.length);
    return name;
}

uint32_t image_find(uint32_t directory, const char *name, size_t length)
{
    uint32_t low = (uint32_t)image_entry(directory)->start;
    for (uint32_t high = low + image_entry(directory)->size; low < high;) {
        uint32_t middle = low + ((high - low) / 2);
        const struct release_entry *entry = image_entry(middle);
        int order = memcmp(name, entry->name, MIN(length, entry->name_length));
        order = order ? order : (int)length - entry->name_length;
        if (order == 0) {
            return middle;
        }
        if (order < 0) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return 0;
}

static bool has_memory_to_spare(void)
{
    struct system_info system;
    return kernel_system_info(&system) == 0 &&
           reserve_allows(&system, POOL_ORDINARY, PIECE_BYTES / PAGE_BYTES, 1);
}

/* NULL if it can't be read. */
static const uint8_t *find_piece(uint32_t piece)
{
    uint32_t place = piece % PLACES;
    if (memory->held[place] == UNUSED && !has_memory_to_spare()) {
        place = 0;
    }
    if (memory->held[place] != piece + 1) {
        uint64_t offset = (uint64_t)piece * PIECE_BYTES;
        memory->held[place] = SPOILT;
        if (read_disk(offset, memory->pieces[place], MIN(PIECE_BYTES, image_bytes - offset)) != 0) {
            return NULL;
        }
        memory->held[place] = piece + 1;
    }
    return memory->pieces[place];
}

int64_t image_read(struct node node, uint64_t offset, struct buffer bytes)
{
    const struct release_entry *entry = image_entry(image_number(node));
    uint64_t size = offset < entry->size ? MIN(bytes.size, entry->size - offset) : 0;
    for (uint64_t done = 0; done < size;) {
        uint64_t at = entry->start + offset + done;
        uint64_t count = MIN(size - done, PIECE_BYTES - (at % PIECE_BYTES));
        const uint8_t *piece = find_piece((uint32_t)(at / PIECE_BYTES));
        int error = piece ? buffer_fill(bytes, done, piece + (at % PIECE_BYTES), count) : -EIO;
        if (error) {
            return error;
        }
        done += count;
    }
    return (int64_t)size;
}
