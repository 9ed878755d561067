/* What the bare-metal checks share. They run in ring 0, on a window of pages that they remap. */
#ifndef TEST_EMULATOR_BARE_H
#define TEST_EMULATOR_BARE_H

#include <riffle/bounds.h>

#define BIT(number) (1UL << (number))

#define PRESENT  BIT(0)
#define WRITABLE BIT(1)
#define USED     (BIT(5) | BIT(6))
#define LARGE    BIT(7)
#define GLOBAL   BIT(8)
#define TAGGED   BIT(56)
#define BOUNDED  BIT(58)

#define MSR_LINE_TAGS 0x40000f00
#define TABLE_ENTRIES 512
#define WINDOW        BIT(30)

enum vector {
    NO_FAULT = 0,
    NMI = 2,
    INVALID_OPCODE = 6,
    PROTECTION_FAULT = 13,
    PAGE_FAULT = 14,
};

struct outcome {
    uint64_t vector;
    uint64_t error;
};

extern uint64_t root[TABLE_ENTRIES];
extern volatile uint64_t window_directory[TABLE_ENTRIES];
extern volatile uint64_t window_table[2 * TABLE_ENTRIES]; /* entries, then records */
extern volatile uint8_t frames[2][PAGE_BYTES];            /* filled with their own numbers */

void set_up(void);
void print(const char *text); /* on COM1 */
void finish(void);            /* through QEMU's debug exit */

/* Runs the code, and says which exception ended it. */
struct outcome attempt(void (*code)(uint64_t, uint64_t), uint64_t first, uint64_t second);

#define EXPECT(condition) expect(condition, #condition)
void expect(bool holds, const char *text);

void check_pcid(void);
void check_bounds(void);
void check_tags(void);
void check_strings(void);

#define READ_CR(number)                                                                            \
    ({                                                                                             \
        uint64_t value;                                                                            \
        __asm__ volatile("mov %%cr" #number ", %0" : "=r"(value));                                 \
        value;                                                                                     \
    })
#define WRITE_CR(number, value) __asm__ volatile("mov %0, %%cr" #number : : "r"(value) : "memory")

static inline void invalidate_page(uint64_t address)
{
    __asm__ volatile("invlpg (%0)" : : "r"(address) : "memory");
}

static inline void map_window(unsigned page, unsigned frame, uint64_t flags)
{
    window_table[page] = (uintptr_t)frames[frame] | PRESENT | WRITABLE | USED | flags;
}

#endif
