/* A component with bugs that read its own code. */
#include "test/migrate/peeker.h"

#include <riffle/component.h>
#include <riffle/migrate.h>

extern const uint8_t metadata[] __asm__(MIGRATE_METADATA_SYMBOL);

static uint64_t old_code RIFFLE_OPAQUE;

static __attribute__((noinline)) const void *own_code(void)
{
    return __builtin_return_address(0);
}

static __attribute__((noinline)) int64_t peek(const void *address)
{
    (void)*(const volatile uint8_t *)address;
    return 1;
}

enum migrate_result __real_migrate_run(struct move_statistics *statistics);
enum migrate_result __wrap_migrate_run(struct move_statistics *statistics);

enum migrate_result __wrap_migrate_run(struct move_statistics *statistics)
{
    enum migrate_result result = __real_migrate_run(statistics);

    if (old_code != 0) {
        peek((const void *)(old_code + VIEW_OFFSET));
        old_code = 0;
    }
    return result;
}

static int64_t inspect(const void *address)
{
    struct page_view view;

    return kernel_page_inspect(SPACE_NONE, (uintptr_t)address / PAGE_BYTES * PAGE_BYTES, &view) >=
           0;
}

static int64_t call(const struct message *request, struct payload *)
{
    switch (request->type) {
    case PEEK_METADATA:
        kernel_tables_open(true);
        return peek(metadata);
    case PEEK_BY_COPY:
        return buffer_write(request->buffers[0], 0, own_code(), 1) == 0;
    case PEEK_BY_INSPECTION:
        return inspect(own_code());
    case PEEK_WITH_KEYS_OFF:
        __asm__ volatile("wrpkru" : : "a"(0), "c"(0), "d"(0) : "memory");
        return peek(own_code());
    case PEEK_AT_NEXT_MOVE:
        old_code = (uintptr_t)own_code();
        return 1;
    default:
        return peek(own_code());
    }
}

const struct component component = {.call = call};
