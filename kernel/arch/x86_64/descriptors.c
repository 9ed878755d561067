#include "kernel/arch/x86_64/descriptors.h"
#include "kernel/arch/x86_64/entry_area.h"

/* Already marked as accessed, since the CPU could not write that. */
#define SEGMENT_KERNEL_CODE 0x00af9b000000ffffUL
#define SEGMENT_KERNEL_DATA 0x00cf93000000ffffUL
#define SEGMENT_USER_DATA   0x00cff3000000ffffUL
#define SEGMENT_USER_CODE   0x00affb000000ffffUL

#define TYPE_TSS       0x89
#define TYPE_GATE      0x8e /* an interrupt gate: interrupts go off */
#define TYPE_USER_GATE 0xee

enum trap_stack {
    STACK_DEFAULT,
    STACK_NMI,
    STACK_DEBUG,
    STACK_FATAL,
    STACK_CHOICES = 8,
};

struct __attribute__((packed)) gate {
    uint16_t offset_low;
    uint16_t selector;
    uint8_t stack;
    uint8_t type;
    uint16_t offset_middle;
    uint64_t offset_high;
};

struct __attribute__((packed)) task_descriptor {
    uint16_t limit;
    uint16_t base_low;
    uint8_t base_middle;
    uint16_t type;
    uint8_t base_upper;
    uint64_t base_high;
};

struct __attribute__((packed)) task_state {
    uint32_t reserved;
    uint64_t ring_stacks[3];
    uint64_t trap_stacks[STACK_CHOICES];
    uint16_t more_reserved[5];
    uint16_t port_bitmap; /* past the end: no port is open to user mode */
};

struct __attribute__((packed)) tables {
    uint64_t segments[SELECTOR_TSS / sizeof(uint64_t)];
    struct task_descriptor task_descriptor;
    struct gate gates[VECTOR_COUNT];
    struct task_state task;
};

struct __attribute__((packed)) table_pointer {
    uint16_t limit;
    uint64_t base;
};

static enum trap_stack stack_for(unsigned vector)
{
    switch (vector) {
    case VECTOR_NMI:
        return STACK_NMI;
    case VECTOR_DEBUG:
        return STACK_DEBUG;
    case VECTOR_DOUBLE_FAULT:
    case VECTOR_MACHINE_CHECK:
        return STACK_FATAL;
    default:
        return STACK_DEFAULT;
    }
}

static struct gate gate_for(unsigned vector)
{
    uint64_t stub = entry_area_address(ENTRY_CODE + vector * VECTOR_STUB_BYTES);

    return (struct gate){
        .offset_low = (uint16_t)stub,
        .selector = SELECTOR_KERNEL_CODE,
        .stack = stack_for(vector),
        .type = vector == VECTOR_BREAKPOINT ? TYPE_USER_GATE : TYPE_GATE,
        .offset_middle = (uint16_t)(stub >> 16),
        .offset_high = stub >> 32,
    };
}

static void fill(struct tables *tables)
{
    uint64_t task = entry_area_address(ENTRY_TABLES + offsetof(struct tables, task));

    *tables = (struct tables){
        .segments = {0, SEGMENT_KERNEL_CODE, SEGMENT_KERNEL_DATA, SEGMENT_USER_DATA,
                     SEGMENT_USER_CODE},
        .task_descriptor = {.limit = sizeof tables->task - 1,
                            .base_low = (uint16_t)task,
                            .base_middle = (uint8_t)(task >> 16),
                            .type = TYPE_TSS,
                            .base_upper = (uint8_t)(task >> 24),
                            .base_high = task >> 32},
        .task = {.ring_stacks = {entry_area_address(ENTRY_TRAP_STACK)},
                 .trap_stacks = {[STACK_NMI] = entry_area_address(ENTRY_NMI_STACK),
                                 [STACK_DEBUG] = entry_area_address(ENTRY_DEBUG_STACK),
                                 [STACK_FATAL] = entry_area_address(ENTRY_FATAL_STACK)},
                 .port_bitmap = sizeof tables->task},
    };
    for (unsigned vector = 0; vector < VECTOR_COUNT; vector++) {
        tables->gates[vector] = gate_for(vector);
    }
}

void descriptors_load(void *page)
{
    typedef uint64_t __attribute__((aligned(1))) word_t;
    struct tables tables;
    struct table_pointer segments = {offsetof(struct tables, gates) - 1, (uint64_t)page};
    struct table_pointer gates = {
        sizeof tables.gates - 1,
        entry_area_address(ENTRY_TABLES + offsetof(struct tables, gates)),
    };

    /* When the area moves, an NMI may find either address in a word, but not half of each. */
    fill(&tables);
    for (unsigned i = 0; i < sizeof tables / sizeof(word_t); i++) {
        ((volatile uint64_t *)page)[i] = ((const word_t *)&tables)[i];
    }
    /* `ltr` writes to the GDT, so it goes through the alias. The stub's selectors are ours. */
    __asm__ volatile("lgdt %0; ltr %w1" : : "m"(segments), "r"(SELECTOR_TSS) : "memory");
    segments.base = entry_area_address(ENTRY_TABLES);
    __asm__ volatile("lgdt %0; lidt %1" : : "m"(segments), "m"(gates) : "memory");
}
