#include "servers/rm/history.h"

static struct rm_move *ring;
static uint64_t total;

void history_init(void)
{
    ring = component_bulk(RM_LOG_RECORDS * sizeof *ring);
    if (ring == NULL) {
        component_abort("no bulk memory for the log");
    }
}

void history_add(const struct rm_move *move)
{
    ring[total++ % RM_LOG_RECORDS] = *move;
}

int64_t history_read(struct buffer buffer)
{
    uint64_t count = total < RM_LOG_RECORDS ? total : RM_LOG_RECORDS;

    if (count > buffer.size / sizeof *ring) {
        count = buffer.size / sizeof *ring;
    }
    for (uint64_t i = 0; i < count; i++) {
        const struct rm_move *move = &ring[(total - count + i) % RM_LOG_RECORDS];
        int result = buffer_write(buffer, i * sizeof *move, move, sizeof *move);
        if (result != 0) {
            return result;
        }
    }
    return (int64_t)count;
}
