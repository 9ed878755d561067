/*
 * Objects of up to a page. vm arms runs in batches; malloc opens the next slot and free closes it,
 * each with one instruction. A run goes back to vm when its last slot is dead.
 *
 * A run's header counts its slots that are not dead yet, in the low bits of the address of the
 * class's next fresh run.
 *
 * The header is filed under the run's address plus its family. So a release by another family finds
 * none, and the check costs free nothing.
 */
#include "internal.h"

#define UNITS_PER_PAGE (PAGE_BYTES / SLOT_UNIT)

/*
 * There is a class for each number of slots that a frame can be cut into, with the greatest
 * capacity that gives that number. Up to EXACT_UNITS, that is every multiple of SLOT_UNIT.
 */
#define EXACT_UNITS 16
#define CLASSES     ((2 * EXACT_UNITS) - 1)

/* A division is slow under emulation, so free multiplies by a reciprocal. */
#define RECIPROCAL_BITS 24

struct class
{
    uint32_t capacity; /* zero until first used */
    uint32_t slots;    /* of a run */
    uint32_t pages;
    uint32_t reciprocal;
    /* The run in use. Its pages are taken from a random one on, round and round. */
    uint64_t run;
    uint64_t spare; /* the second slot of the last page that was taken, or zero */
    uint32_t page;
    uint32_t pages_left;
    /* Runs that are armed and not yet in use. */
    uint64_t fresh;
    uint32_t fresh_runs;
    uint32_t batch; /* doubles, so that a small program arms little and a large one seldom */
    uint64_t reserved;
    uint64_t shuffle;
};

/* Apart, so that only C++ programs have the second. */
static struct class classes[CLASSES];
static struct class classes_of_new[FAMILY_COUNT - FAMILY_NEW][CLASSES];

/* Dead runs wait here until they fill a message. */
static struct vm_heap_reclaim dead_runs;
static unsigned dead_count;
static bool has_stranded_runs; /* died under a seal, and still have their headers */

static size_t class_index(size_t capacity)
{
    uint32_t units = (uint32_t)(capacity + SLOT_UNIT - 1) / SLOT_UNIT;
    return units <= EXACT_UNITS ? units - (units != 0) : CLASSES - (UNITS_PER_PAGE / units);
}

static uint32_t class_capacity(size_t index)
{
    return (index < EXACT_UNITS ? index + 1 : UNITS_PER_PAGE / (CLASSES - index)) * SLOT_UNIT;
}

static struct class *classes_of(enum heap_family family)
{
    return family == FAMILY_MALLOC ? classes : classes_of_new[family - FAMILY_NEW];
}

static struct class *class_for(enum heap_family family, size_t capacity)
{
    return &classes_of(family)[class_index(capacity)];
}

uint32_t __heap_small_capacity(size_t capacity)
{
    return class_capacity(class_index(capacity));
}

static void describe(struct class *class, size_t index)
{
    class->capacity = class_capacity(index);
    class->slots = run_slots(class->capacity);
    class->pages = run_pages(class->capacity, __heap_mode == HEAP_BOUNDS);
    class->reciprocal = ((1U << RECIPROCAL_BITS) / class->capacity) + 1;
    class->batch = 1;
}

/* `class` is one of `kin`, the family's classes. */
static bool arm_batch(struct class *class, const struct class *kin, enum heap_family family)
{
    if (class->capacity == 0) {
        describe(class, class - kin);
    }
    union vm_heap_arm_call call =
        vm_heap_arm_call((struct vm_heap_arm){.capacity = class->capacity, .runs = class->batch});
    int64_t batch = __heap_headers_prepare(class->batch) ? __heap_request(&call.message) : -ENOMEM;
    if (batch < 0) {
        return false;
    }
    for (uint32_t index = counted_count(batch); index-- > 0;) {
        uint64_t run = counted_address(batch) + (index * (class->pages + 1UL) * PAGE_BYTES);
        __heap_header_add(run + family, class->fresh + class->slots);
        class->fresh = run;
        class->fresh_runs++;
    }
    class->batch *= class->batch < VM_ARM_RUNS_MAX ? 2 : 1;
    kernel_random(&class->shuffle, sizeof class->shuffle);
    return true;
}

__attribute__((noinline)) static bool start_run(struct class *class, const struct class *kin,
                                                enum heap_family family)
{
    if (class->fresh == 0 && !arm_batch(class, kin, family)) {
        return false;
    }
    class->run = class->fresh;
    class->fresh = counted_address(__heap_header_find(class->run + family)->value);
    class->fresh_runs--;
    class->page = (uint32_t)(class->shuffle % class->pages);
    class->pages_left = class->pages;
    class->shuffle = __builtin_rotateright64(class->shuffle, 64 / VM_ARM_RUNS_MAX);
    return true;
}

/* Both slots of a page go out together, so that one TLB entry serves two objects. */
static uint64_t take_page(struct class *class)
{
    uint64_t page = class->page;
    class->page = page + 1 == class->pages ? 0 : page + 1;
    class->pages_left--;
    uint64_t address = class->run + (page * (PAGE_BYTES + class->capacity));
    if (page + class->pages < class->slots) {
        class->spare = address + ((uint64_t)class->pages * class->capacity);
    }
    return address;
}

/* This and `release` are inlined, so that malloc and free don't pay for the other families. */
__attribute__((always_inline)) static inline void *allocate(enum heap_family family,
                                                            size_t capacity, size_t size)
{
    struct class *class = class_for(family, capacity);
    uint64_t address = class->spare;
    if (address != 0) {
        class->spare = 0;
    } else if (class->pages_left != 0 || start_run(class, classes_of(family), family)) {
        address = take_page(class);
    } else {
        return __heap_exhausted();
    }
    /* Without the bounds-MMU, slots are live from the start. */
    if (__heap_mode == HEAP_BOUNDS && !slot_open(address, size).moved) {
        __heap_abort("malloc's next slot is not armed: its state has been overwritten");
    }
    return (void *)address;
}

void *__heap_small_allocate(size_t capacity, size_t size)
{
    return allocate(FAMILY_MALLOC, capacity, size);
}

void *__heap_small_new(enum heap_family family, size_t capacity, size_t size)
{
    return allocate(family, capacity, size);
}

static void send_dead_runs(void)
{
    if (__heap_request(MESSAGE_OF(vm_heap_reclaim_call(dead_runs))) < 0) {
        __heap_abort("vm found a slot that is not dead: the heap's headers have been overwritten");
    }
    dead_runs = (struct vm_heap_reclaim){0};
    dead_count = 0;
}

__attribute__((noinline)) static void retire(struct header *run, uint32_t pages)
{
    if (__heap_sealed) {
        has_stranded_runs = true;
        return;
    }
    dead_runs.runs[dead_count++] = counted_address(run->address) + pages;
    __heap_header_remove(run);
    if (dead_count == PAYLOAD_WORDS) {
        send_dead_runs();
        __heap_headers_shrink();
    }
}

__attribute__((always_inline)) static inline struct slot_result close_slot(uint64_t address)
{
    if (__heap_mode == HEAP_BOUNDS) {
        return slot_close(address);
    }
    uint64_t record = kernel_slot_close(address);
    return (struct slot_result){.record = record,
                                .moved = record_find(record, address).state == SLOT_LIVE};
}

/* The releasing family may never have used the class, so this finds the run without it. */
__attribute__((noinline)) static _Noreturn void refuse_release(const char *function,
                                                               uint64_t address)
{
    struct heap_slot first = record_slot(heap_record(address), 0);
    uint64_t page = first.start / first.capacity;
    uint64_t run = counted_address(address) - (page * PAGE_BYTES);
    for (enum heap_family family = FAMILY_MALLOC; family < FAMILY_COUNT; family++) {
        if (__heap_header_find(run + family) != NULL) {
            __heap_refuse_family(function, family);
        }
    }
    __heap_refuse(function, address);
}

/*
 * The first slot of page N of a run is the frame's slot N, which leads to the run's start. Returns
 * the page's record as it was.
 */
__attribute__((always_inline)) static inline uint64_t
release(enum heap_family family, const char *function, uint64_t address)
{
    struct slot_result closed = close_slot(address);
    if (!closed.moved) {
        __heap_refuse(function, address);
    }
    struct heap_slot first = record_slot(closed.record, 0);
    const struct class *class = class_for(family, first.capacity);
    uint64_t page = ((uint64_t)first.start * class->reciprocal) >> RECIPROCAL_BITS;
    struct header *run =
        __heap_header_find(counted_address(address) - (page * PAGE_BYTES) + family);
    if (run == NULL) {
        refuse_release(function, address);
    }
    if (counted_count(--run->value) == 0) {
        retire(run, class->pages);
    }
    return closed.record;
}

void __heap_small_free(uint64_t address)
{
    release(FAMILY_MALLOC, "free", address);
}

struct heap_slot __heap_small_delete(enum heap_family family, const char *function,
                                     uint64_t address)
{
    return record_find(release(family, function, address), address);
}

bool __heap_small_reserve(size_t capacity, size_t count)
{
    struct class *class = class_for(FAMILY_MALLOC, capacity);
    class->reserved += count;
    while (class->pages_left + ((uint64_t)class->fresh_runs * class->slots) < class->reserved) {
        if (!arm_batch(class, classes, FAMILY_MALLOC)) {
            return false;
        }
    }
    return true;
}

/* Retiring a run moves headers and may replace the table, so each step looks at it afresh. */
static void retire_stranded_runs(void)
{
    size_t count;
    struct header *headers = __heap_headers(&count);
    for (size_t place = 0; place < count;) {
        struct header *run = &headers[place];
        if (run->address == 0 || run->address >= HEAP_LARGE_START ||
            counted_count(run->value) != 0) {
            place++;
            continue;
        }
        uint32_t capacity = record_slot(heap_record(counted_address(run->address)), 0).capacity;
        retire(run, run_pages(capacity, __heap_mode == HEAP_BOUNDS));
        struct header *current = __heap_headers(&count);
        place = current == headers ? place : 0;
        headers = current;
    }
}

void __heap_small_end_reservations(void)
{
    for (size_t index = 0; index < CLASSES; index++) {
        classes[index].reserved = 0;
    }
    if (has_stranded_runs) {
        has_stranded_runs = false;
        retire_stranded_runs();
    }
}

bool __heap_small_reclaim(void)
{
    if (dead_count == 0 || __heap_sealed) {
        return false;
    }
    send_dead_runs();
    return true;
}
