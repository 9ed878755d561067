/*
 * What vm answers. Every request is a call, and fails with a negated error. Addresses and sizes
 * are multiples of PAGE_BYTES unless a request says otherwise.
 */
#ifndef INTERFACES_PROTOCOLS_VM_H
#define INTERFACES_PROTOCOLS_VM_H

#include <riffle/abi.h>

enum vm_request {
    /* For pm, on the spaces that it made. rm may destroy any other. */
    VM_SPACE_CREATE = 1, /* no payload; returns the handle of an empty space */
    VM_SPACE_FORK,       /* struct vm_space; returns the handle of a copy-on-write copy */
    VM_SPACE_DESTROY,    /* struct vm_space; -EBUSY while a process runs in it; may be a send */
    VM_SPACE_CHANGE,     /* struct vm_space; buffer 0 holds struct space_change[] */
    /* For any process, on its own space. */
    VM_MAP,     /* struct vm_range; returns the address of zero pages */
    VM_UNMAP,   /* struct vm_range */
    VM_PROTECT, /* struct vm_range; -ENOMEM if part of it is not mapped */
    /* For the allocator in libc. */
    VM_HEAP_BREAK,   /* struct vm_heap_break; returns where the plain heap starts */
    VM_HEAP_ARM,     /* struct vm_heap_arm; returns a batch of runs */
    VM_HEAP_RECLAIM, /* struct vm_heap_reclaim; -EBUSY if a slot is not dead */
    VM_HEAP_MAP,     /* struct vm_heap_object; returns the address of a large object */
    VM_HEAP_GROW,    /* struct vm_heap_object; -ENOSPC if it can't grow where it is */
    VM_HEAP_UNMAP,   /* struct vm_heap_object */
    /* For vfs. */
    VM_MAP_FILE, /* struct vm_file_range, in place of what a program had there */
    /* For any process, on its own space. */
    VM_CHECK, /* struct vm_range; -ENOMEM if part of it is not mapped */
};

/*
 * VM_SPACE_CHANGE takes this many changes at most, and stops at the first that fails. None may
 * touch the heap's window. The source of a SPACE_COPY must be one of pm's spaces.
 */
#define VM_CHANGES_MAX 32

struct vm_space {
    space_t space;
};
DECLARE_PAYLOAD(struct vm_space, 4);

enum vm_map_flag {
    VM_MAP_SHARED = 1 << 0,    /* a fork shares the pages */
    VM_MAP_FIXED = 1 << 1,     /* exactly there, in place of what the range held */
    VM_MAP_EXCLUSIVE = 1 << 2, /* exactly there, or -EEXIST */
};

struct vm_range {
    uint64_t address;
    uint64_t size;
    uint32_t access; /* enum page_access; -EACCES for PAGE_WRITE with PAGE_EXECUTE */
    uint32_t flags;  /* enum vm_map_flag */
};
DECLARE_PAYLOAD(struct vm_range, 24);

struct vm_file_range {
    uint64_t address;
    uint64_t size;
    endpoint_t process;
    uint32_t access;
    uint32_t is_shared;
    uint32_t may_write; /* if not, VM_PROTECT never grants PAGE_WRITE */
};
DECLARE_PAYLOAD(struct vm_file_range, 32);

struct vm_heap_break {
    uint64_t size; /* what the plain heap grows or shrinks to */
};
DECLARE_PAYLOAD(struct vm_heap_break, 8);

/* Runs lie below this address, and large objects above. No address of either is used twice. */
#define HEAP_LARGE_START (HEAP_START + ((HEAP_END - HEAP_START) / 2))

/* An address of a page, with a count in its low bits. */
static inline uint64_t counted_address(uint64_t counted)
{
    return counted & ~(PAGE_BYTES - 1);
}

static inline uint32_t counted_count(uint64_t counted)
{
    return counted % PAGE_BYTES;
}

#define VM_ARM_RUNS_MAX 16

/*
 * The result is the first run's address, counting the runs, which may be fewer than were wanted.
 * An unmapped page follows each run, and then comes the next.
 */
struct vm_heap_arm {
    uint32_t capacity; /* of a slot */
    uint32_t runs;
};
DECLARE_PAYLOAD(struct vm_heap_arm, 8);

struct vm_heap_reclaim {
    uint64_t runs[PAYLOAD_WORDS]; /* each an address that counts its pages, or zero */
};
DECLARE_PAYLOAD(struct vm_heap_reclaim, 56);

/* A large object starts a page, and has unmapped pages around it. Its size is in bytes. */
struct vm_heap_object {
    uint64_t address; /* not for VM_HEAP_MAP */
    uint64_t size;
    uint64_t alignment;   /* VM_HEAP_MAP: a power of two, or zero */
    uint64_t is_growable; /* VM_HEAP_MAP: keep addresses free behind it, for VM_HEAP_GROW */
};
DECLARE_PAYLOAD(struct vm_heap_object, 32);

#endif
