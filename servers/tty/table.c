/*
 * The terminals. Each number has its place in one region for its queues, which have all of their
 * frames while the terminal exists, so no write can find memory gone.
 */
#include "tty.h"

#include "lib/order.h"

#include <riffle/reserve.h>
#include <riffle/users.h>
#include <stdlib.h>

static RB_HEAD(terminal_table, terminal) table;
static struct queues *all_queues;

static int compare(const struct terminal *first, const struct terminal *second)
{
    return ORDER(first->number, second->number);
}

RB_GENERATE_STATIC(terminal_table, terminal, in_table, compare)

struct terminal *table_find(uint32_t number)
{
    struct terminal key;
    key.number = number;
    return RB_FIND(terminal_table, &table, &key);
}

static bool may_take_frames(uint32_t number, uint32_t payer)
{
    struct system_info system = {0};
    kernel_system_info(&system);
    enum frame_pool pool = number == TTY_CONSOLE ? POOL_COMPONENT_HEAPS : pool_of_user(payer);
    return reserve_allows(&system, pool, sizeof(struct queues) / PAGE_BYTES, 0);
}

static struct queues *take_queues(uint32_t number)
{
    if (!all_queues) {
        all_queues = component_bulk((TTY_CONSOLE + 1) * sizeof *all_queues);
    }
    if (!all_queues) {
        return NULL;
    }
    /* The console's come first, so that they share a page table with the lowest numbers. */
    struct queues *queues = &all_queues[number == TTY_CONSOLE ? 0 : number + 1];
    for (size_t offset = 0; offset < sizeof *queues; offset += PAGE_BYTES) {
        ((volatile uint8_t *)queues)[offset] = 0;
    }
    return queues;
}

struct terminal *table_add(uint32_t number, uint32_t payer)
{
    struct terminal *terminal = may_take_frames(number, payer) ? calloc(1, sizeof *terminal) : NULL;
    struct queues *queues = terminal ? take_queues(number) : NULL;
    if (!queues) {
        free(terminal);
        return NULL;
    }
    terminal->number = number;
    terminal->queues = queues;
    control_set_usual_modes(terminal);
    RB_INSERT(terminal_table, &table, terminal);
    return terminal;
}

void table_remove(struct terminal *terminal)
{
    kernel_bulk_discard(terminal->queues, sizeof *terminal->queues);
    RB_REMOVE(terminal_table, &table, terminal);
    free(terminal);
}
