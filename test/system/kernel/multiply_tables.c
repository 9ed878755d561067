/* Maps scattered pages, which cost tables but no frames, until that fails. Prints what is left. */
#include <errno.h>
#include <riffle/kernel.h>
#include <stdio.h>
#include <sys/mman.h>

#define GIGABYTE (1UL << 30)
#define FLAGS    (MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED)

int main(void)
{
    struct system_info system;
    uint64_t address = MMAP_START;

    while (mmap((void *)address, PAGE_BYTES, PROT_READ, FLAGS, -1, 0) != MAP_FAILED) {
        address += GIGABYTE;
    }
    int error = errno;
    kernel_system_info(&system);
    munmap((void *)MMAP_START, address - MMAP_START);
    printf("%d %lu %lu %lu\n", error == ENOMEM, system.table_frames, system.table_limit,
           system.free_frames);
    return 0;
}
