/*
 * Keeps a file and its mapped pages one thing. A write goes to both, so wherever they differ, the
 * memory is the newer. Nothing tells vfs which pages a program wrote to, so it finds them by
 * comparing, and writes only those: the file's holes and times are left alone otherwise.
 */
#include "extent.h"

#include "access.h"
#include "node.h"
#include "quota.h"
#include "servers/vm/protocol.h"

#include <errno.h>
#include <riffle/component.h>
#include <stdlib.h>
#include <string.h>

#define CHUNK_BYTES (8 * PAGE_BYTES)

static struct vnode *mapped_files;
static uint64_t total_bytes;

static uint8_t in_file[CHUNK_BYTES] RIFFLE_INSTANCE;
static uint8_t in_memory[CHUNK_BYTES] RIFFLE_INSTANCE;

typedef int chunk_handler(const struct extent *extent, uint64_t offset, size_t size);

static uint64_t smaller(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

static int64_t call_store(enum vm_request type, struct vm_stored stored, struct buffer bytes)
{
    struct message message = {.type = type, .buffers = {bytes}};
    *PAYLOAD_AS(struct vm_stored, &message.payload) = stored;
    return ipc_call(ENDPOINT_VM, &message);
}

static int copy_pages(const struct extent *extent, enum vm_request type, uint64_t offset,
                      struct buffer bytes)
{
    struct vm_stored stored = {.place = extent->place + (offset - extent->start)};
    return (int)call_store(type, stored, bytes);
}

/* Returns how many of the bytes the file has. */
static int64_t read_chunk(const struct extent *extent, uint64_t offset, size_t size)
{
    struct fs_attributes attributes;
    int error = node_attributes(extent->vnode->node, &attributes);
    if (error || offset >= attributes.size) {
        return error;
    }
    size = smaller(size, attributes.size - offset);
    int64_t count =
        node_transfer(extent->vnode->node, FS_READ, &(struct fs_transfer){.offset = offset},
                      buffer_out(in_file, size));
    return count < 0 || (size_t)count == size ? count : -EIO;
}

/* What lies past the file's end becomes zero. */
static int load_chunk(const struct extent *extent, uint64_t offset, size_t size)
{
    int64_t count = read_chunk(extent, offset, size);
    if (count < 0) {
        return (int)count;
    }
    memset(in_file + count, 0, size - (size_t)count);
    return copy_pages(extent, VM_STORE_WRITE, offset, buffer_in(in_file, size));
}

static int drop_set_id(struct node node)
{
    struct fs_attributes attributes;
    int error = node_attributes(node, &attributes);
    if (error || access_set_id_bits(attributes.mode) == 0) {
        return error;
    }
    uint32_t mode = attributes.mode & PERMISSION_BITS & ~access_set_id_bits(attributes.mode);
    return node_change(node, (struct fs_change){.fields = FS_FIELD_MODE, .mode = mode});
}

static int write_whole(const struct extent *extent, uint64_t offset, const uint8_t *bytes,
                       size_t size)
{
    int error = extent->has_ordinary_writer ? drop_set_id(extent->vnode->node) : 0;
    if (error) {
        return error;
    }
    struct fs_transfer transfer = {.flags = extent->privilege, .offset = offset};
    int64_t count = node_transfer(extent->vnode->node, FS_WRITE, &transfer, buffer_in(bytes, size));
    if (count < 0) {
        return (int)count;
    }
    return (size_t)count == size ? 0 : -ENOSPC;
}

static int save_chunk(const struct extent *extent, uint64_t offset, size_t size)
{
    int64_t count = extent->may_change ? read_chunk(extent, offset, size) : 0;
    if (count <= 0) {
        return (int)count;
    }
    int error = copy_pages(extent, VM_STORE_READ, offset, buffer_out(in_memory, (size_t)count));
    if (error) {
        return error;
    }
    for (size_t done = 0; done < (size_t)count; done += size) {
        size = smaller((size_t)count - done, PAGE_BYTES - ((offset + done) % PAGE_BYTES));
        if (memcmp(in_file + done, in_memory + done, size) != 0) {
            int failure = write_whole(extent, offset + done, in_memory + done, size);
            error = error ? error : failure;
        }
    }
    return error;
}

/* Goes on after a failure, so that a page which the disk has no room for holds up no other. */
static int for_each_chunk(const struct vnode *vnode, uint64_t start, uint64_t end,
                          chunk_handler *handler)
{
    int result = 0;
    const struct extent *extent = vnode ? vnode->extents : NULL;
    for (; extent && extent->start < end; extent = extent->next) {
        uint64_t last = smaller(end, extent->end);
        uint64_t offset = start > extent->start ? start : extent->start;
        for (; offset < last; offset += CHUNK_BYTES) {
            int error = handler(extent, offset, smaller(last - offset, CHUNK_BYTES));
            result = result ? result : error;
        }
    }
    return result;
}

int extent_save(struct vnode *vnode, uint64_t start, uint64_t end)
{
    return for_each_chunk(vnode, start, end, save_chunk);
}

int extent_load(struct vnode *vnode, uint64_t start, uint64_t end)
{
    return for_each_chunk(vnode, start, end, load_chunk);
}

/* For when no program can be told of a failure. */
static int save_or_log(struct vnode *vnode, uint64_t start, uint64_t end)
{
    int error = extent_save(vnode, start, end);
    if (error) {
        component_log("can't save the changes to mapped inode %u: error %d", vnode->node.inode,
                      -error);
    }
    return error;
}

int extent_save_every_file(void)
{
    int result = 0;
    for (struct vnode *vnode = mapped_files; vnode; vnode = vnode->next_mapped) {
        int error = save_or_log(vnode, 0, EXTENT_TO_THE_END);
        result = result ? result : error;
    }
    return result;
}

/* The link to the first extent that ends after `offset`. */
static struct extent **find_link(struct vnode *vnode, uint64_t offset)
{
    struct extent **link = &vnode->extents;
    while (*link && (*link)->end <= offset) {
        link = &(*link)->next;
    }
    return link;
}

/* Reads from memory or from the file, whichever has the first byte. Returns how many. */
static int64_t read_some(struct vnode *vnode, uint64_t offset, struct buffer bytes)
{
    const struct extent *extent = *find_link(vnode, offset);
    if (!extent || offset < extent->start) {
        uint32_t size = extent ? (uint32_t)smaller(bytes.size, extent->start - offset) : bytes.size;
        return node_transfer(vnode->node, FS_READ, &(struct fs_transfer){.offset = offset},
                             buffer_slice(bytes, 0, size));
    }
    size_t size = smaller(smaller(bytes.size, CHUNK_BYTES), extent->end - offset);
    int error = copy_pages(extent, VM_STORE_READ, offset, buffer_out(in_memory, size));
    error = error ? error : buffer_write(bytes, 0, in_memory, size);
    return error ? error : (int64_t)size;
}

int extent_read(struct vnode *vnode, uint64_t start, struct buffer bytes)
{
    for (uint32_t done = 0; done < bytes.size;) {
        int64_t count =
            read_some(vnode, start + done, buffer_slice(bytes, done, bytes.size - done));
        if (count <= 0) {
            return count < 0 ? (int)count : -EIO;
        }
        done += (uint32_t)count;
    }
    return 0;
}

static int insert(struct extent **link, struct extent model, endpoint_t process)
{
    uint64_t size = model.end - model.start;
    struct extent *extent = size <= EXTENT_MOST_BYTES - total_bytes ? malloc(sizeof *extent) : NULL;
    if (!extent || !quota_take(QUOTA_MAPPED_PAGES, size / PAGE_BYTES, &model.payer)) {
        free(extent);
        return -ENOMEM;
    }
    struct vm_stored stored = {.size = size, .process = process};
    int64_t place = call_store(VM_STORE_CREATE, stored, (struct buffer){.size = 0});
    if (place < 0) {
        quota_return(QUOTA_MAPPED_PAGES, size / PAGE_BYTES, model.payer);
        free(extent);
        return (int)place;
    }
    if (!model.vnode->extents) {
        model.vnode->next_mapped = mapped_files;
        mapped_files = model.vnode;
    }
    *extent = model;
    extent->place = (uint64_t)place;
    extent->next = *link;
    *link = extent;
    model.vnode->references++;
    total_bytes += size;
    return 0;
}

int extent_acquire(struct vnode *vnode, uint64_t start, uint64_t end, endpoint_t process,
                   struct extent **found)
{
    struct extent **link = find_link(vnode, start);
    if (*link && (*link)->start <= start) {
        *found = *link;
        (*found)->references++;
        return 0;
    }
    end = *link ? smaller(end, (*link)->start) : end;
    int error =
        insert(link, (struct extent){.vnode = vnode, .start = start, .end = end, .references = 1},
               process);
    if (error) {
        return error;
    }
    *found = *link;
    error = extent_load(vnode, start, end);
    if (error) {
        extent_release(*found);
    }
    return error;
}

static void forget_file(const struct vnode *vnode)
{
    struct vnode **link = &mapped_files;
    while (*link != vnode) {
        link = &(*link)->next_mapped;
    }
    *link = vnode->next_mapped;
}

void extent_release(struct extent *extent)
{
    if (--extent->references > 0) {
        return;
    }
    struct vnode *vnode = extent->vnode;
    bool is_wanted = !vnode->is_unlinked || vnode->references > 1;
    int error = is_wanted ? save_or_log(vnode, extent->start, extent->end) : 0;
    if (error) {
        vnode->losses++;
        vnode->loss_error = error;
    }
    struct vm_stored stored = {.place = extent->place, .size = extent->end - extent->start};
    call_store(VM_STORE_FREE, stored, (struct buffer){.size = 0});
    total_bytes -= stored.size;
    quota_return(QUOTA_MAPPED_PAGES, stored.size / PAGE_BYTES, extent->payer);
    *find_link(vnode, extent->start) = extent->next;
    free(extent);
    if (!vnode->extents) {
        forget_file(vnode);
    }
    vnode_release(vnode);
}
