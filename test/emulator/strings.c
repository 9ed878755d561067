/* `rep movs` and `rep stos` do a page at once, and must end as if they had gone by elements. */
#include "bare.h"

#define BYTES       (4 * PAGE_BYTES)
#define PATTERN     0x8877665544332211UL
#define SLOT_START  0x100
#define SLOT_SIZE   100
#define FAULT_WRITE BIT(1)

struct string {
    uint64_t to;
    uint64_t from;
    uint64_t count;
};

static _Alignas(PAGE_BYTES) volatile uint8_t actual[BYTES];
static volatile uint8_t expected[BYTES];

#define DEFINE_STRING(name, code)                                                                  \
    static struct string name(struct string it)                                                    \
    {                                                                                              \
        __asm__ volatile(code "; cld"                                                              \
                         : "+D"(it.to), "+S"(it.from), "+c"(it.count)                              \
                         : "a"(PATTERN)                                                            \
                         : "memory");                                                              \
        return it;                                                                                 \
    }
DEFINE_STRING(copy_bytes, "rep movsb")
DEFINE_STRING(copy_words, "rep movsq")
DEFINE_STRING(copy_words_down, "std; rep movsq")
DEFINE_STRING(fill_bytes, "rep stosb")
DEFINE_STRING(fill_pairs, "rep stosw")
DEFINE_STRING(fill_words, "rep stosq")

/* `it` holds offsets. A fill has none to copy from, and a negative `step` goes down. */
static bool agrees(struct string (*run)(struct string), int step, struct string it)
{
    unsigned width = step < 0 ? -step : step;
    uint64_t base = (uintptr_t)actual;
    bool is_fill = it.from == 0;

    for (unsigned byte = 0; byte < BYTES; byte++) {
        actual[byte] = expected[byte] = (uint8_t)(byte * byte / width >> 2);
    }
    struct string end = run((struct string){base + it.to, base + it.from, it.count});
    for (; it.count > 0; it.count--, it.to += step, it.from += is_fill ? 0 : step) {
        uint64_t value = is_fill ? PATTERN : 0;
        for (unsigned byte = 0; byte < width && !is_fill; byte++) {
            value |= (uint64_t)expected[it.from + byte] << 8 * byte;
        }
        for (unsigned byte = 0; byte < width; byte++) {
            expected[it.to + byte] = (uint8_t)(value >> 8 * byte);
        }
    }
    bool is_same = end.count == 0 && end.to == base + it.to && end.from == base + it.from;
    for (unsigned byte = 0; byte < BYTES; byte++) {
        is_same &= actual[byte] == expected[byte];
    }
    return is_same;
}

static void fill(uint64_t address, uint64_t count)
{
    fill_bytes((struct string){.to = address, .count = count});
}

static void copy_out(uint64_t address, uint64_t count)
{
    copy_bytes((struct string){.to = (uintptr_t)actual, .from = address, .count = count});
}

static void check_results(void)
{
    EXPECT(agrees(copy_bytes, 1, (struct string){2 * PAGE_BYTES + 5, 77, 6001}));
    EXPECT(agrees(copy_words, 8, (struct string){2 * PAGE_BYTES + 3, 13, 900}));
    EXPECT(agrees(copy_bytes, 1, (struct string){103, 100, 5000}));
    EXPECT(agrees(copy_words, 8, (struct string){100, 103, 900}));
    EXPECT(agrees(copy_words_down, -8, (struct string){BYTES - 8, PAGE_BYTES + 1000, 600}));
    EXPECT(agrees(fill_bytes, 1, (struct string){7, 0, 9001}));
    EXPECT(agrees(fill_pairs, 2, (struct string){7, 0, 4001}));
    EXPECT(agrees(fill_words, 8, (struct string){3, 0, 1111}));
}

static void check_faults(void)
{
    window_table[TABLE_ENTRIES] = record_of(
        (struct heap_slot){
            .start = SLOT_START, .capacity = PAGE_BYTES / 2, .size = SLOT_SIZE, .state = SLOT_LIVE},
        1);
    map_window(0, 0, BOUNDED);
    invalidate_page(WINDOW);
    EXPECT(attempt(copy_out, WINDOW + SLOT_START, SLOT_SIZE + 1).vector == PAGE_FAULT &&
           READ_CR(2) == WINDOW + SLOT_START + SLOT_SIZE);
    EXPECT(attempt(fill, WINDOW + SLOT_START, SLOT_SIZE + 1).error & FAULT_WRITE);
    EXPECT(frames[0][SLOT_START + SLOT_SIZE - 1] != 0 && frames[0][SLOT_START + SLOT_SIZE] == 0);

    map_window(0, 0, 0);
    map_window(1, 1, 0);
    window_table[1] &= ~WRITABLE;
    invalidate_page(WINDOW);
    invalidate_page(WINDOW + PAGE_BYTES);
    EXPECT(attempt(fill, WINDOW, 2 * PAGE_BYTES).error & FAULT_WRITE);
    EXPECT(READ_CR(2) == WINDOW + PAGE_BYTES && frames[0][PAGE_BYTES - 1] != 0 &&
           frames[1][0] == 1);
}

void check_strings(void)
{
    check_results();
    check_faults();
    for (unsigned byte = 0; byte < PAGE_BYTES; byte++) {
        frames[0][byte] = 0;
    }
}
