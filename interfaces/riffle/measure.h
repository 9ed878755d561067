/*
 * What the kernel's calls take that need RIGHT_MEASURE.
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
#define MEASURE_ALL       UINT64_MAX /* for kernel_measure_release */

#define PATH_ENGINE_PORTS 0x5a0 /* sixteen for the measurer, and then sixteen for the kernel */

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
