/* Simulated bugs, linked into a kernel that no image holds. */
#include "test/kernel/bugs.h"
#include "kernel/arch/x86_64/entry_area.h"
#include "kernel/arch/x86_64/paging.h"
#include "kernel/move/workspace.h"
#include "kernel/process/process.h"
#include "kernel/windows.h"
#include "test/faults/planted.h"
#include "test/kernel/forgery.h"
#include <riffle/endpoints.h>

#define UNUSED_ENTRY_WORD (ENTRY_PRIVATE + PAGE_BYTES - sizeof(uint64_t))
#define BUFFER_BYTES      16

void *volatile stray_pointer;

void __real_calls_dispatch(struct process *caller);
void __wrap_calls_dispatch(struct process *caller);

static __attribute__((noinline)) void stray_write(uint64_t address)
{
    *(volatile pte_t *)address |= PTE_WRITE;
}

/* PT-Rand's attacker has all but the secret: the direct map's base, and the entry's place. */
static void unlock_page(const struct process *caller, uint64_t base)
{
    struct slot slot;

    (void)paging_find(caller->space, caller->registers.rdi, &slot);
    stray_write(base + slot.table.address + slot.index * sizeof(pte_t));
}

/* The frame's padding varies, so it goes on until just past the frame pointer. */
static __attribute__((noinline)) void overflow(void)
{
    char buffer[BUFFER_BYTES];
    char *volatile at = buffer;

    while (at < (char *)__builtin_frame_address(0)) {
        *at++ = 'x';
    }
}

static __attribute__((noinline)) uint64_t read_kernel_code(void)
{
    return *(const volatile uint64_t *)__builtin_return_address(0);
}

static __attribute__((noinline)) uint64_t read_through_direct_map(void)
{
    const struct process *vfs = process_find(ENDPOINT_VFS);
    virtual_t address = vfs->registers.rip / sizeof(uint64_t) * sizeof(uint64_t);
    struct slot slot;
    physical_t frame = pte_frame(paging_find(vfs->space, address, &slot));

    return *(const volatile uint64_t *)direct_map(physical_at(frame, address % PAGE_BYTES));
}

void __wrap_calls_dispatch(struct process *caller)
{
    uint64_t call = caller->registers.rax;
    uint64_t result = 0;

    if (call == STRAY_THROUGH_DIRECT_MAP || call == STRAY_THROUGH_GUESS) {
        unlock_page(caller,
                    call == STRAY_THROUGH_GUESS ? HIDDEN_WINDOW : (uintptr_t)boot.direct_map);
    } else if (call >= FORGE_USER_ROOT && call <= FORGE_WINDOW) {
        result = forgery_plant((enum bug_call)call);
    } else if (call == FORGERY_IS_USED) {
        result = forgery_is_used();
    } else if (call == STRAY_INTO_ENTRY_AREA) {
        *(uint64_t *)entry_area_address(UNUSED_ENTRY_WORD) = (uint64_t)caller;
    } else if (call == STRAY_INTO_FREE_MEMORY) {
        *(struct space **)direct_map(frame_allocate(FRAME_KERNEL, POOL_FAVOURED)) = caller->space;
    } else if (call == STRAY_INTO_WORKSPACE) {
        stray_write(WORKSPACE_ADDRESS + sizeof(struct workspace));
    } else if (call == STRAY_INTO_STATE) {
        stray_pointer = stray_pointer == NULL ? (void *)WINDOWS_END : NULL;
    } else if (call == READ_KERNEL_CODE) {
        result = read_kernel_code();
    } else if (call == READ_THROUGH_DIRECT_MAP) {
        result = read_through_direct_map();
    } else if (call == COMMIT_PLANTED_FAULT) {
        result = planted_commit(caller->registers.rdi);
    } else if (call == STRAY_PAST_BUFFER) {
        overflow();
    } else {
        __real_calls_dispatch(caller);
        return;
    }
    caller->registers.rax = result;
}
