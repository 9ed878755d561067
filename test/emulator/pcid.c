/*
 * PCID and INVPCID, by sections 4.10.1 and 4.10.4 of Intel's system programming guide. A page is
 * remapped with no flush, so a context that still reads frame 0 has kept its entry. Hardware may
 * drop entries at will; the emulator must keep them, or PCID would be of no use.
 */
#include "bare.h"

#define CR0_PAGING   BIT(31)
#define CR3_KEEP     BIT(63)
#define CR4_GLOBAL   BIT(7)
#define CR4_PCID     BIT(17)
#define CONTEXTS     64
#define OTHER_PAGE   (WINDOW + PAGE_BYTES)
#define RETURN       0xc3
#define MOVE_INTO_AL 0xb0

enum invpcid_type {
    ONE_ADDRESS,
    ONE_CONTEXT,
    ALL_WITH_GLOBAL,
    ALL_BUT_GLOBAL,
    NO_SUCH_TYPE
};

static void load_cr3(uint64_t bits, uint64_t unused)
{
    (void)unused;
    WRITE_CR(3, (uintptr_t)root | bits);
}

static void toggle_cr4(uint64_t bits, uint64_t unused)
{
    (void)unused;
    WRITE_CR(4, READ_CR(4) ^ bits);
}

static void toggle_cr0(uint64_t bits, uint64_t unused)
{
    (void)unused;
    WRITE_CR(0, READ_CR(0) ^ bits);
}

static uint64_t invpcid_address = WINDOW;

static void invpcid(uint64_t type, uint64_t pcid)
{
    uint64_t descriptor[2] = {pcid, invpcid_address};
    __asm__ volatile("invpcid %0, %1" : : "m"(descriptor), "r"(type) : "memory");
}

static bool is_refused(void (*code)(uint64_t, uint64_t), uint64_t first, uint64_t second)
{
    return attempt(code, first, second).vector == PROTECTION_FAULT;
}

static void enter(uint64_t pcid)
{
    load_cr3(pcid | CR3_KEEP, 0);
}

static bool kept(uint64_t pcid, uint64_t address)
{
    enter(pcid);
    return *(volatile uint8_t *)address == 0;
}

/* Gives `count` contexts, from 1 and `step` apart, stale entries for two pages. Ends in the first.
 */
static void make_stale(unsigned count, unsigned step, uint64_t flags)
{
    map_window(0, 0, flags);
    map_window(1, 0, flags);
    invpcid(ALL_WITH_GLOBAL, 0);
    for (uint64_t index = count; index-- > 0;) {
        (void)kept(1 + (index * step), WINDOW);
        (void)kept(1 + (index * step), OTHER_PAGE);
    }
    map_window(0, 1, flags);
    map_window(1, 1, flags);
}

static unsigned count_kept(unsigned count, unsigned step)
{
    unsigned found = 0;
    for (uint64_t index = 0; index < count; index++) {
        found += kept(1 + (index * step), WINDOW);
    }
    return found;
}

static void check_refusals(void)
{
    EXPECT(is_refused(load_cr3, CR3_KEEP, 0));
    EXPECT(is_refused(invpcid, ONE_CONTEXT, 1) && !is_refused(invpcid, ONE_CONTEXT, 0));
    load_cr3(BIT(3), 0);
    EXPECT(is_refused(toggle_cr4, CR4_PCID, 0));
    load_cr3(0, 0);
    EXPECT(!is_refused(toggle_cr4, CR4_PCID | CR4_GLOBAL, 0));
    EXPECT(is_refused(toggle_cr0, CR0_PAGING, 0));
    EXPECT(is_refused(load_cr3, BIT(62), 0));
    EXPECT(is_refused(invpcid, NO_SUCH_TYPE, 0) && is_refused(invpcid, BIT(32), 0));
    EXPECT(is_refused(invpcid, ALL_BUT_GLOBAL, BIT(12)));
    invpcid_address = BIT(47);
    EXPECT(is_refused(invpcid, ONE_ADDRESS, 1) && !is_refused(invpcid, ONE_CONTEXT, 1));
    invpcid_address = WINDOW;
    enter(7);
    EXPECT(READ_CR(3) == ((uintptr_t)root | 7));
}

static void check_flushes(void)
{
    make_stale(2, 1, 0);
    load_cr3(2, 0);
    EXPECT(!kept(2, WINDOW) && kept(1, WINDOW));
    make_stale(2, 1, 0);
    invalidate_page(WINDOW);
    EXPECT(!kept(1, WINDOW) && kept(1, OTHER_PAGE) && kept(2, WINDOW));
    for (uint64_t target = 1; target <= 2; target++) {
        make_stale(2, 1, 0);
        invpcid(ONE_ADDRESS, target);
        EXPECT(!kept(target, WINDOW) && kept(target, OTHER_PAGE) && kept(3 - target, WINDOW));
        make_stale(2, 1, 0);
        invpcid(ONE_CONTEXT, target);
        EXPECT(!kept(target, WINDOW) && !kept(target, OTHER_PAGE) && kept(3 - target, WINDOW));
    }
    make_stale(2, 1, 0);
    invpcid(ALL_BUT_GLOBAL, 0);
    EXPECT(count_kept(2, 1) == 0);
    make_stale(2, 1, GLOBAL);
    invpcid(ALL_WITH_GLOBAL, 0);
    EXPECT(count_kept(2, 1) == 0);
    make_stale(2, 1, GLOBAL);
    toggle_cr4(CR4_GLOBAL, 0);
    toggle_cr4(CR4_GLOBAL, 0);
    EXPECT(count_kept(2, 1) == 0);
    make_stale(3, 1, GLOBAL);
    invalidate_page(WINDOW);
    EXPECT(count_kept(3, 1) == 0 && kept(2, OTHER_PAGE));
}

/* Any 64 tags fit, and a context that made way has lost all of its entries. */
static void check_capacity(void)
{
    make_stale(CONTEXTS, CONTEXTS, 0);
    EXPECT(count_kept(CONTEXTS, CONTEXTS) == CONTEXTS);
    make_stale(CONTEXTS, 1, 0);
    unsigned inherited = 0;
    for (uint64_t pcid = 1000; pcid < 1000 + (3 * CONTEXTS); pcid++) {
        inherited += kept(pcid, WINDOW);
    }
    EXPECT(inherited == 0);
}

/* A context that was parked while a page became code must not overwrite that code unnoticed. */
static void check_modified_code(void)
{
    volatile uint8_t *text = (volatile uint8_t *)WINDOW;
    uint8_t (*function)(void) = (uint8_t (*)(void))WINDOW;
    map_window(0, 1, 0);
    invpcid(ALL_WITH_GLOBAL, 0);
    for (uint8_t value = 1; value <= 3; value++) {
        enter(1);
        text[0] = MOVE_INTO_AL;
        text[1] = value;
        text[2] = RETURN;
        enter(2);
        EXPECT(function() == value);
    }
}

void check_pcid(void)
{
    check_refusals();
    check_flushes();
    check_capacity();
    check_modified_code();
}
