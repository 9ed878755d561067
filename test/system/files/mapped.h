/* What the tests of mapped files share. */
#ifndef TEST_SYSTEM_FILES_MAPPED_H
#define TEST_SYSTEM_FILES_MAPPED_H

#include "files.h"

#include <setjmp.h>
#include <sys/mman.h>

#define PAGE       4096L
#define MIB        (1L << 20)
#define READ_WRITE (PROT_READ | PROT_WRITE)

static inline int sized_file(const char *path, off_t size)
{
    int file = must_open(path, O_RDWR | O_CREAT | O_TRUNC);
    CHECK_EQUAL(ftruncate(file, size), 0);
    return file;
}

static inline char *map_with(int flags, int file, long first_page, long pages, int access)
{
    char *memory = mmap(NULL, pages * PAGE, access, flags, file, first_page * PAGE);
    CHECK(memory != MAP_FAILED);
    return memory;
}

static inline char *map(int file, long first_page, long pages, int access)
{
    return map_with(MAP_SHARED, file, first_page, pages, access);
}

static inline char byte_at(int file, off_t offset)
{
    char byte = 0;
    CHECK_EQUAL(pread(file, &byte, 1, offset), 1);
    return byte;
}

static sigjmp_buf after_bus_error;
static siginfo_t bus_error;

static inline void note_bus_error(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    bus_error = *info;
    siglongjmp(after_bus_error, 1);
}

/* Stores the byte, or reads if that is zero. A bus error must name the address. */
static inline bool is_bus_error(volatile char *address, char stored)
{
    struct sigaction action = {.sa_flags = SA_SIGINFO | SA_RESETHAND};
    action.sa_sigaction = note_bus_error;
    CHECK_EQUAL(sigaction(SIGBUS, &action, NULL), 0);
    if (sigsetjmp(after_bus_error, 1) != 0) {
        CHECK(bus_error.si_code == BUS_ADRERR && bus_error.si_addr == address);
        return true;
    }
    if (stored) {
        *address = stored;
    } else {
        (void)*address;
    }
    signal(SIGBUS, SIG_DFL);
    return false;
}

#endif
