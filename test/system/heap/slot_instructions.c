/* What a hostile process can do with the slot instructions and with vm's requests. */
#include "interfaces/protocols/vm.h"
#include "probe.h"
#include "test/check.h"

#include <riffle/bounds.h>
#include <riffle/ipc.h>
#include <sys/mman.h>

#define CAPACITY 256U
#define SLOTS    (PAGE_BYTES / CAPACITY)
#define PAGES    (SLOTS / SLOTS_PER_PAGE)
#define RUNS     40
#define STEPS    120

/* What the manual says that a slot must be. */
struct model {
    uint64_t address;
    enum slot_state state;
    uint64_t size;
};

static int64_t ask_vm(enum vm_request_type type, const void *payload, size_t size)
{
    struct message request = {.type = type};
    memcpy(&request.payload, payload, size);
    return ipc_call(ENDPOINT_VM, &request);
}

static uint64_t arm_run(struct model slots[SLOTS])
{
    union vm_heap_arm_call call =
        vm_heap_arm_call((struct vm_heap_arm){.capacity = CAPACITY, .count = 1});
    CHECK_EQUAL(ipc_call(ENDPOINT_VM, &call.message), 1);
    uint64_t run = call.reply.chunk + (call.reply.pages[0] * PAGE_BYTES);
    for (uint64_t number = 0; number < SLOTS; number++) {
        slots[number] =
            (struct model){.address = run + (number % PAGES * PAGE_BYTES) + (number * CAPACITY),
                           .state = SLOT_ARMED};
    }
    return run;
}

static void reclaim(uint64_t run)
{
    uint64_t range = run + PAGES;
    CHECK_EQUAL(kernel_heap_reclaim(&range, 1), 0);
}

static bool model_allows(const struct model slots[SLOTS], uint64_t address)
{
    for (const struct model *slot = slots; slot < slots + SLOTS; slot++) {
        if (slot->state == SLOT_LIVE && address - slot->address < slot->size) {
            return true;
        }
    }
    return false;
}

/* Half of the aims miss: inside the slot, or at its bytes as another page would show them. */
static void take_random_step(struct model slots[SLOTS])
{
    static const int64_t misses[] = {1, SLOT_UNIT, CAPACITY, -CAPACITY, PAGE_BYTES, -PAGE_BYTES};
    static const uint64_t sizes[] = {0, 1, 77, CAPACITY, CAPACITY + 1, (1UL << 32) + 8, UINT64_MAX};
    struct model *slot = &slots[random() % SLOTS];
    int64_t miss = random() % 2 ? misses[random() % (sizeof misses / sizeof *misses)] : 0;
    uint64_t size = sizes[random() % (sizeof sizes / sizeof *sizes)];
    if (random() % 3 != 0) {
        bool may = miss == 0 && slot->state == SLOT_ARMED && size <= CAPACITY;
        CHECK_EQUAL(slot_open(slot->address + miss, size).moved, may);
        if (may) {
            *slot = (struct model){.address = slot->address, .state = SLOT_LIVE, .size = size};
            memset((void *)slot->address, (int)(slot - slots) + 1, size);
        }
    } else {
        bool may = miss == 0 && slot->state == SLOT_LIVE;
        CHECK_EQUAL(slot_close(slot->address + miss).moved, may);
        slot->state = may ? SLOT_DEAD : slot->state;
    }
    struct heap_slot actual = record_find(slot_record(slot->address), slot->address);
    CHECK_EQUAL(actual.state, slot->state);
    CHECK_EQUAL(actual.size, slot->size);
    CHECK_EQUAL(actual.capacity, CAPACITY);
    uint64_t tried = slot->address + (random() % 2 ? miss : (int64_t)slot->size - (random() % 2));
    CHECK_EQUAL(faults(read_byte, (char *)tried), !model_allows(slots, tried));
}

TEST(random_sequences_follow_the_model)
{
    unsigned seed = (unsigned)kernel_clock();
    printf("seed %u\n", seed);
    srandom(seed);
    for (unsigned run = 0; run < RUNS; run++) {
        struct model slots[SLOTS];
        arm_run(slots);
        for (unsigned step = 0; step < STEPS; step++) {
            take_random_step(slots);
        }
        for (size_t number = 0; number < SLOTS; number++) {
            for (size_t byte = 0; slots[number].state == SLOT_LIVE && byte < slots[number].size;
                 byte++) {
                CHECK_EQUAL(((char *)slots[number].address)[byte], number + 1);
            }
        }
    }
}

TEST(other_pages_have_no_slots)
{
    char local;
    uint64_t addresses[] = {0, (uintptr_t)&local, HEAP_START, USER_END, 1UL << 63, -PAGE_BYTES};
    for (size_t index = 0; index < sizeof addresses / sizeof *addresses; index++) {
        struct slot_result opened = slot_open(addresses[index], 1);
        struct slot_result closed = slot_close(addresses[index]);
        CHECK(!opened.moved && opened.record == 0 && !closed.moved && closed.record == 0);
    }
}

TEST(only_dead_pages_are_reclaimed)
{
    struct model slots[SLOTS];
    uint64_t run = arm_run(slots);
    for (size_t number = 0; number < SLOTS; number++) {
        reclaim(run);
        CHECK(slot_open(slots[number].address, 1).moved);
        reclaim(run);
        CHECK(slot_close(slots[number].address).moved);
        reclaim(run);
        CHECK_EQUAL(kernel_slot_record(slots[number].address) == 0, number >= PAGES);
    }
    CHECK(!slot_open(slots[0].address, 1).moved);
    CHECK(faults(read_byte, (char *)slots[0].address));
}

/* Opens what a renewal armed, and checks it against every slot that the run has had. */
static void use_generation(uint64_t run, struct model *had, size_t *count)
{
    for (uint64_t address = run; address < run + (PAGES * PAGE_BYTES); address += CAPACITY) {
        if (record_find(kernel_slot_open(address, CAPACITY), address).state != SLOT_ARMED) {
            continue;
        }
        for (const struct model *old = had; old < had + *count; old++) {
            bool is_near = labs((long)(old->address - address)) < CAPACITY + RUN_LEAST_GAP;
            CHECK(old->address != address);
            CHECK(old->state == SLOT_DEAD ||
                  (!is_near && old->address % PAGE_BYTES != address % PAGE_BYTES));
        }
        CHECK(((char *)address)[0] == 0 && ((char *)address)[CAPACITY - 1] == 0);
        memset((void *)address, 'x', CAPACITY);
        had[(*count)++] = (struct model){.address = address, .state = SLOT_LIVE};
    }
}

TEST(no_renewal_revives_a_slot_or_disturbs_a_survivor)
{
    size_t renewed_slots = 0;
    for (unsigned round = 0; round < RUNS; round++) {
        struct model had[SLOTS * PAGES];
        struct page_set pages;
        uint64_t run = arm_run(had);
        size_t count = 0;
        for (unsigned step = 0; step < PAGES; step++) {
            use_generation(run, had, &count);
            for (struct model *slot = had; slot < had + count; slot++) {
                CHECK(slot->state == SLOT_DEAD || ((char *)slot->address)[0] == 'x');
                if (slot->state == SLOT_LIVE && random() % 8 != 0) {
                    CHECK(slot_close(slot->address).moved);
                    slot->state = SLOT_DEAD;
                }
            }
            CHECK_EQUAL(kernel_run_renew(run + PAGE_BYTES, 1, &pages), -EINVAL);
            kernel_run_renew(run, round % 2 ? step + 1 : random() % PAGES, &pages);
        }
        renewed_slots += count - SLOTS;
    }
    CHECK(renewed_slots > RUNS * SLOTS / 4);
}

TEST(no_request_brings_an_address_back)
{
    struct model slots[SLOTS];
    uint64_t run = arm_run(slots);
    struct vm_heap_object object = {.size = 2 * PAGE_BYTES};
    uint64_t large = ask_vm(VM_HEAP_MAP, &object, sizeof object);
    CHECK_EQUAL(kernel_heap_unmap(large, object.size), 0);
    CHECK_EQUAL(kernel_heap_unmap(counted_address((uintptr_t)&object), PAGE_BYTES), -EINVAL);
    uint64_t targets[] = {run, large};
    for (size_t index = 0; index < sizeof targets / sizeof *targets; index++) {
        char *target = (char *)targets[index];
        struct vm_heap_move move = {.address = targets[index], .size = 1, .new_size = PAGE_BYTES};
        CHECK_EQUAL(ask_vm(VM_HEAP_MOVE, &move, sizeof move), -EINVAL);
        CHECK_FAILS(mmap(target, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
                    EINVAL);
        CHECK(mmap(target, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != target);
        (void)mprotect(target, 1, PROT_READ | PROT_WRITE);
        CHECK(faults(read_byte, target));
    }
    CHECK_FAILS(mprotect((void *)run, 1, PROT_READ), EACCES);
    struct vm_heap_break plain = {.size = PAGE_BYTES};
    CHECK_EQUAL(ask_vm(VM_HEAP_BREAK, &plain, sizeof plain), -ENOSYS);
}
