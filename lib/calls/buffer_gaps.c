#include <riffle/buffers.h>
#include <riffle/kernel.h>

/* These bound the time and the memory that one file can cost. */
#define MOST_ROWS      0x40000UL
#define MOST_NEW_PAGES 0x8000UL

static uint64_t mapped_pages(space_t space)
{
    struct space_info info;

    /* The kernel tells nothing of a component's, which only root can supply. */
    return kernel_space_info(space, &info) == 0 ? info.mapped_pages : 0;
}

int buffers_fence(space_t space, struct global_table table)
{
    uint64_t most_pages = mapped_pages(space) + MOST_NEW_PAGES;
    int error = table.rows > MOST_ROWS ? -ENOMEM : 0;

    for (uint64_t done = 0; error == 0 && done < table.rows; done += GLOBALS_AT_ONCE) {
        uint64_t left = table.rows - done;
        error = kernel_space_fence(space, table.address + (done * sizeof(struct global_row)),
                                   left < GLOBALS_AT_ONCE ? left : GLOBALS_AT_ONCE);
        error = error == 0 && mapped_pages(space) > most_pages ? -ENOMEM : error;
        kernel_progress();
    }
    return error == 0 || error == -ENOMEM ? error : -ENOEXEC;
}
