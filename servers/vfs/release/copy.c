/* The new file gets its name only once it is whole, so neither a full disk nor a power cut harms
 * it. */
#include "copy.h"

#include "merge.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#define PIECE_BYTES  0x4000 /* more than any link's target */
#define DRAFT_NAME   ".riffle-draft"
#define OWNER_FIELDS (FS_FIELD_MODE | FS_FIELD_USER | FS_FIELD_GROUP)

static int create_like(struct node original, const struct entry *draft, struct node *made)
{
    char target[PIECE_BYTES];
    struct fs_attributes attributes;
    int error = node_attributes(original, &attributes);
    int64_t length = error || !S_ISLNK(attributes.mode)
                         ? error
                         : image_read(original, 0, buffer_out(target, sizeof target));
    if (length < 0) {
        return (int)length;
    }
    struct fs_create create = {.mode = attributes.mode,
                               .user = attributes.user,
                               .group = attributes.group,
                               .flags = FS_PRIVILEGED};
    return node_create(draft, create, buffer_in(target, (size_t)length), made);
}

static int copy_bytes(struct node original, struct node made, uint64_t size)
{
    uint8_t piece[PIECE_BYTES];
    struct fs_transfer transfer = {.flags = FS_PRIVILEGED};
    while (transfer.offset < size) {
        size_t wanted = MIN(sizeof piece, size - transfer.offset);
        int64_t count = image_read(original, transfer.offset, buffer_out(piece, wanted));
        count = count <= 0 ? count : node_write(made, &transfer, buffer_in(piece, (size_t)count));
        if (count <= 0) {
            return (int)count;
        }
        kernel_progress();
    }
    return 0;
}

/* An empty one is a stand-in if it has the release's time. */
static int replace(struct node original, uint64_t size, int64_t modify_ns, struct node *made)
{
    struct entry entry;
    int error = merge_find_entry(original, &entry);
    struct entry draft = {.directory = entry.directory,
                          .name = {.text = DRAFT_NAME, .length = sizeof DRAFT_NAME - 1}};
    if (!error && node_lookup(draft.directory, &draft.name, made) == 0) {
        error = node_unlink(&draft, *made); /* an earlier attempt's */
    }
    error = error ? error : create_like(original, &draft, made);
    if (error) {
        return error;
    }
    struct fs_change time = {.fields = FS_FIELD_MODIFY_TIME, .modify_ns = modify_ns};
    error =
        S_ISREG(image_entry(image_number(original))->mode) ? copy_bytes(original, *made, size) : 0;
    error = error ? error : node_change(*made, time);
    error = error ? error : node_rename(&draft, &entry, *made, original, FS_PRIVILEGED);
    if (error) {
        node_unlink(&draft, *made);
    }
    return error;
}

int copy_to_disk(struct node *node, uint64_t size)
{
    if (!image_has(*node)) {
        return 0;
    }
    struct node original = *node;
    bool is_empty = size == 0 || image_entry(image_number(original))->size == 0;
    return replace(original, size, is_empty ? FS_TIME_NOW : RELEASE_TIME_NS, node);
}

static int make_stand_in(struct node original)
{
    struct entry entry;
    struct node made;
    int error = merge_find_entry(original, &entry);
    error = error ? error : replace(original, 0, RELEASE_TIME_NS, &made);
    if (!error) {
        merge_set_stand_in(original, made);
        cache_store_name(entry.directory, &entry.name, original.inode);
    }
    return error;
}

int copy_for_change(struct node *node, const struct fs_change *change)
{
    if (!image_has(*node)) {
        return 0;
    }
    struct node original = *node;
    if ((change->fields & ~OWNER_FIELDS) || !S_ISREG(image_entry(image_number(original))->mode)) {
        return copy_to_disk(node, change->fields & FS_FIELD_SIZE ? change->size : WHOLE_FILE);
    }
    /* Always a new one, since the mode of one that came with the disk may be an earlier release's.
     */
    int error = make_stand_in(original);
    cache_forget_node(original);
    *node = merge_on_disk(original);
    return error;
}
