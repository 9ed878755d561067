/* The parts of docs/bounds-mmu.md that only ring 0 can set up or see. */
#include "bare.h"

#define CR4_BOUNDS BIT(15)

#define FAULT_PRESENT  BIT(0)
#define FAULT_WRITE    BIT(1)
#define FAULT_RESERVED BIT(3)
#define FAULT_BOUNDS   BIT(14)

#define START  0x100
#define SIZE   13
#define OBJECT (WINDOW + START)

static void read_word(uint64_t address, uint64_t unused)
{
    (void)unused;
    __asm__ volatile("movl (%0), %%eax" : : "r"(address) : "eax", "memory");
}

static void write_word(uint64_t address, uint64_t unused)
{
    (void)unused;
    __asm__ volatile("movl $0, (%0)" : : "r"(address) : "memory");
}

static void open_slot(uint64_t address, uint64_t size)
{
    slot_open(address, size);
}

static bool is_readable(uint64_t address)
{
    return attempt(read_word, address, 0).vector == NO_FAULT;
}

static void store_slot(enum slot_state state, uint32_t capacity, uint32_t size)
{
    window_table[TABLE_ENTRIES] = record_of(
        (struct heap_slot){.start = START, .capacity = capacity, .size = size, .state = state}, 1);
}

static void set_slot(enum slot_state state, uint32_t capacity, uint32_t size)
{
    store_slot(state, capacity, size);
    invalidate_page(WINDOW);
}

static void check_faults(void)
{
    set_slot(SLOT_LIVE, 2 * SLOT_UNIT, SIZE);
    EXPECT(is_readable(OBJECT + SIZE - 4));
    EXPECT(attempt(read_word, OBJECT + SIZE - 3, 0).error == (FAULT_BOUNDS | FAULT_PRESENT));
    EXPECT(READ_CR(2) == OBJECT + SIZE);
    EXPECT(attempt(write_word, OBJECT - 1, 0).error ==
           (FAULT_BOUNDS | FAULT_WRITE | FAULT_PRESENT));
    EXPECT(READ_CR(2) == OBJECT - 1);
    set_slot(SLOT_LIVE, SLOT_UNIT, SLOT_UNIT + 1);
    EXPECT(attempt(read_word, OBJECT, 0).error & FAULT_RESERVED);
    set_slot(SLOT_DEAD, PAGE_BYTES, 0);
    EXPECT(attempt(read_word, OBJECT, 0).error & FAULT_RESERVED);
    window_directory[1] = BOUNDED | LARGE | PRESENT;
    EXPECT(attempt(read_word, WINDOW + DIRECTORY_BYTES, 0).error & FAULT_RESERVED);
}

static void check_rights(void)
{
    window_directory[0] &= ~WRITABLE;
    set_slot(SLOT_ARMED, SLOT_UNIT, 0);
    EXPECT(!slot_open(OBJECT, SIZE).moved && slot_record(OBJECT) == window_table[TABLE_ENTRIES]);
    window_directory[0] |= WRITABLE;
    window_table[0] &= ~WRITABLE;
    invalidate_page(WINDOW);
    EXPECT(slot_open(OBJECT, SIZE).moved && is_readable(OBJECT));
    EXPECT(record_slot(window_table[TABLE_ENTRIES], 1).size == SIZE);
    EXPECT(attempt(write_word, OBJECT, 0).error == (FAULT_WRITE | FAULT_PRESENT));
}

/* The record changes behind the TLB's back. */
static void check_stale_entries(void)
{
    set_slot(SLOT_ARMED, SLOT_UNIT, 0);
    (void)slot_record(OBJECT);
    store_slot(SLOT_DEAD, SLOT_UNIT, SIZE);
    EXPECT(!slot_open(OBJECT, SIZE).moved && !is_readable(OBJECT));
    (void)slot_record(OBJECT);
    store_slot(SLOT_LIVE, SLOT_UNIT, SIZE);
    EXPECT(!slot_close(OBJECT).moved);
    EXPECT(!is_readable(OBJECT) && is_readable(OBJECT));
}

void check_bounds(void)
{
    map_window(0, 0, BOUNDED);
    set_slot(SLOT_DEAD, SLOT_UNIT, 0);
    EXPECT(is_readable(OBJECT) && attempt(open_slot, OBJECT, 1).vector == INVALID_OPCODE);
    WRITE_CR(4, READ_CR(4) | CR4_BOUNDS);
    EXPECT(!is_readable(OBJECT));
    check_faults();
    check_rights();
    check_stale_entries();
}
