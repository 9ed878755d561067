/* The kernel and the disk's driver, as far as ext2 uses them. The disk is a mapped file. */
#include "harness.h"

#include "interfaces/protocols/block.h"
#include "servers/ext2/volume.h"

#include <fcntl.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MEMORY_FRAMES   (48 * MIB / PAGE_BYTES) /* little, so that the cache has to evict */
#define UNFLUSHED_LIMIT (64 * KIB)

/* What a sector held before a write that has not been flushed. */
struct old_sector {
    uint64_t offset;
    uint8_t bytes[BLOCK_SECTOR_BYTES];
};

struct machine machine;
static struct buffer grants[MESSAGE_BUFFERS];
static struct old_sector unflushed[UNFLUSHED_LIMIT];
static size_t unflushed_count;
static struct payload late_reply;
static int64_t late_result;

void machine_boot(const char *image)
{
    if (machine.disk) {
        munmap(machine.disk, machine.disk_bytes);
    }
    int file = open(image, O_RDWR);
    size_t size = lseek(file, 0, SEEK_END);
    machine = (struct machine){
        .disk = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0), .disk_bytes = size};
    CHECK(machine.disk != MAP_FAILED);
    close(file);
    unflushed_count = 0;
    volume.phase = PHASE_UNMOUNTED;
    component.timer();
}

/* Each sector that was written since the last flush may or may not have reached the disk. */
void machine_save_cut(const char *image)
{
    int file = open(image, O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
    CHECK_EQUAL(write(file, machine.disk, machine.disk_bytes), machine.disk_bytes);
    uint64_t lost_eighths = random_below(9);
    for (size_t i = unflushed_count; i-- > 0;) {
        const struct old_sector *old = &unflushed[i];
        if (random_below(8) < lost_eighths) {
            CHECK(pwrite(file, old->bytes, sizeof old->bytes, (off_t)old->offset) > 0);
        }
    }
    close(file);
}

static void write_disk(uint64_t offset, const void *bytes, size_t size)
{
    for (size_t done = 0; machine.before_write && done < size; done += BLOCK_SECTOR_BYTES) {
        CHECK(unflushed_count < UNFLUSHED_LIMIT);
        struct old_sector *old = &unflushed[unflushed_count++];
        old->offset = offset + done;
        memcpy(old->bytes, machine.disk + old->offset, sizeof old->bytes);
    }
    memcpy(machine.disk + offset, bytes, size);
    machine.writes++;
}

static void *memory_of(struct buffer buffer)
{
    return (void *)buffer.address; // NOLINT(performance-no-int-to-ptr): a lent buffer is an address
}

int64_t ipc_call(endpoint_t callee, struct message *message)
{
    struct block_request request = *PAYLOAD_AS(struct block_request, &message->payload);
    struct buffer buffer = message->buffers[0];
    CHECK(callee == ENDPOINT_VIRTIO_BLK && request.disk == BLOCK_DISK_ROOT);
    CHECK(request.offset % BLOCK_SECTOR_BYTES == 0 && buffer.size % BLOCK_SECTOR_BYTES == 0);
    CHECK(request.offset + buffer.size <= machine.disk_bytes);
    memset(&message->payload, 0, sizeof message->payload);
    if (machine.deaths > 0) {
        return --machine.deaths % 2 ? -EOWNERDEAD : -ESRCH;
    }
    if (message->type == BLOCK_INFO) {
        *PAYLOAD_AS(struct block_info, &message->payload) =
            (struct block_info){.bytes = machine.disk_bytes, .is_read_only = machine.is_read_only};
        return 0;
    }
    if (message->type == BLOCK_READ) {
        memcpy(memory_of(buffer), machine.disk + request.offset, buffer.size);
        machine.reads++;
        return 0;
    }
    CHECK(!machine.is_read_only);
    if (machine.fails_writes) {
        return -EIO;
    }
    if (machine.before_write) {
        machine.before_write();
    }
    if (message->type == BLOCK_WRITE) {
        write_disk(request.offset, memory_of(buffer), buffer.size);
    } else {
        unflushed_count = 0;
    }
    return 0;
}

static void note_reads_since(unsigned reads)
{
    machine.most_reads = larger(machine.most_reads, machine.reads - reads);
}

bool machine_run_slice(void)
{
    if (!machine.is_slice_due) {
        return false;
    }
    unsigned reads = machine.reads;
    machine.is_slice_due = false;
    machine.slices++;
    component.slice();
    note_reads_since(reads);
    return true;
}

void component_request_slice(void)
{
    machine.is_slice_due = true;
}

int ipc_reply(endpoint_t caller, int64_t result, const struct payload *payload)
{
    CHECK(caller == ENDPOINT_VFS && late_result == REPLY_LATER);
    late_result = result;
    late_reply = *payload;
    return 0;
}

static int64_t await_reply(struct payload *reply)
{
    for (late_result = REPLY_LATER; late_result == REPLY_LATER;) {
        CHECK(machine_run_slice());
    }
    *reply = late_reply;
    return late_result;
}

int64_t machine_call(struct message *message)
{
    struct message request = *message;
    request.sender = ENDPOINT_VFS;
    for (grant_t grant = 0; grant < MESSAGE_BUFFERS; grant++) {
        grants[grant] = message->buffers[grant];
        request.buffers[grant] = (struct buffer){.grant = grant, .size = grants[grant].size};
    }
    memset(&message->payload, 0, sizeof message->payload);
    unsigned reads = machine.reads;
    int64_t result = component.call(&request, &message->payload);
    note_reads_since(reads);
    return result == REPLY_LATER ? await_reply(&message->payload) : result;
}

static int copy_buffer(enum kernel_call call, struct buffer grant, uint64_t offset, void *own,
                       size_t size)
{
    CHECK(offset + size <= grant.size);
    if (!grant.address) {
        return -EFAULT;
    }
    uint8_t *lent = (uint8_t *)memory_of(grant) + offset;
    CHECK_EQUAL(grant.access, call == KERNEL_BUFFER_READ ? BUFFER_READ : BUFFER_WRITE);
    memcpy(call == KERNEL_BUFFER_READ ? own : lent, call == KERNEL_BUFFER_READ ? lent : own, size);
    return 0;
}

int64_t kernel_trap(enum kernel_call call, uint64_t first, uint64_t second, uint64_t third,
                    uint64_t fourth)
{
    void *first_memory = memory_of((struct buffer){.address = first});
    switch (call) {
    case KERNEL_BUFFER_READ:
    case KERNEL_BUFFER_WRITE:
        return copy_buffer(call, grants[first], second,
                           memory_of((struct buffer){.address = third}), fourth);
    case KERNEL_CLOCK:
        return (int64_t)(machine.now_ns += 1000);
    case KERNEL_TIME_OF_DAY:
        return (int64_t)((time(NULL) - 60) * SECOND_NS + (machine.now_ns += 1000));
    case KERNEL_TIMER_SET:
        machine.timer_ns = first;
        return 0;
    case KERNEL_NOTIFY:
        machine.has_notified = first == ENDPOINT_VFS;
        return 0;
    case KERNEL_RANDOM:
        random_fill(first_memory, second);
        return 0;
    case KERNEL_SYSTEM_INFO:
        *(struct system_info *)first_memory =
            (struct system_info){.total_frames = MEMORY_FRAMES, .free_frames = MEMORY_FRAMES / 2};
        return 0;
    default:
        abort();
    }
}

void *component_bulk(size_t size)
{
    return calloc(1, size);
}

void component_log(const char *format, ...)
{
    size_t used = strlen(machine.log);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(machine.log + used, sizeof machine.log - used, format, arguments);
    va_end(arguments);
    strncat(machine.log, "\n", sizeof machine.log - strlen(machine.log) - 1);
}
