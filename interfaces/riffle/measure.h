/*
 * What the kernel does for `attest`, and for nobody else: KERNEL_MEASURE's operations.
 *
 * A measurement covers a range of one address space, and there is one at a time. Its pages are
 * listed as they are locked, in ascending order, and are released in that order. What is locked is
 * all of the range between those two marks, whether or not it is mapped.
 */
#ifndef RIFFLE_MEASURE_H
#define RIFFLE_MEASURE_H

#include <riffle/abi.h>

#define MEASURE_KEY_BYTES 32
#define MEASURE_MAX_PAGES 0x40000U
#define MEASURE_ALL       UINT64_MAX /* for MEASURE_RELEASE */

#define PATH_ENGINE_PORTS 0x5a0 /* sixteen for attest, and then sixteen for the kernel */

/* Each takes up to two arguments. */
enum measure_operation {
    MEASURE_KEY,     /* (bytes): the device's memory key. -ENOENT if it has none */
    MEASURE_BEGIN,   /* (struct measure_request *): returns the handle of the process's space */
    MEASURE_LOCK,    /* (count): lists and locks more pages. Returns how many; fewer at the end */
    MEASURE_COPY,    /* (count): keeps copies of the next listed pages. Returns how many */
    MEASURE_READ,    /* (index, struct measured_page *) */
    MEASURE_RELEASE, /* (count): releases the first `count` listed pages, and the gaps after them */
    MEASURE_RESTORE, /* (count): writes the next copies back. Returns how many pages it looked at */
    MEASURE_SHARE,   /* (bool): whether the caller takes turns with programs, until the end */
    MEASURE_STATUS,  /* (struct measure_status *) */
    MEASURE_END,
    MEASURE_FOLLOW, /* (endpoint): the path engine is to follow the program that it next execs */
};

enum measure_selection {
    MEASURE_CODE,   /* executable pages; and of a component, its image's read-only pages too */
    MEASURE_MEMORY, /* every page that has a frame. Not for a component */
};

/* What becomes of a write to locked memory. */
enum measure_policy {
    POLICY_NO_LOCK,
    POLICY_WAIT,
    POLICY_KEEP_OLD,     /* it goes through, and the measurement keeps what the page held */
    POLICY_RELEASE_PAGE, /* it goes through, and that page is released */
    POLICY_RELEASE_ALL,
};

struct measure_request {
    uint64_t start;
    uint64_t size;
    endpoint_t process;
    uint32_t selection;
    uint32_t policy;
    uint32_t reserved;
};

struct measured_page {
    uint64_t address;
    uint64_t access; /* enum page_access */
    uint8_t bytes[PAGE_BYTES];
};

struct measure_status {
    uint64_t writes;         /* to locked memory; a page that is then writable counts once */
    uint64_t waited_ns;      /* how long writers were held, in all */
    uint64_t restored_pages; /* of those listed; the others are no longer mapped */
    uint64_t is_gone;        /* the process has ended, or runs in another space */
};

#endif
