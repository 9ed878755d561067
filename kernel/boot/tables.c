/*
 * The kernel's first page tables. They too are absent from the direct map and present in the hidden
 * region, whose secret goes from here into DR3 and is wiped with the stub.
 */
#include "kernel/arch/x86_64/regions.h"
#include "kernel/arch/x86_64/vault.h"
#include "kernel/arch/x86_64/vtd.h"
#include "kernel/boot/stub.h"
#include "kernel/windows.h"

static physical_t new_tables(uint64_t count, enum frame_kind kind)
{
    boot.system.table_frames += kind == FRAME_TABLE ? count : 0;
    return memory_allocate(count * PAGE_BYTES, kind);
}

static pte_t *entry_for(uint64_t address, unsigned level, enum frame_kind kind)
{
    pte_t *table = stub_pointer(boot.root);

    for (unsigned at = ROOT_LEVEL; at > level; at--) {
        pte_t *entry = &table[level_index(address, at)];
        if (*entry == 0) {
            *entry = new_tables(1, kind).address | PTE_KERNEL_TABLE;
        }
        table = stub_pointer(pte_frame(*entry));
    }
    return &table[level_index(address, level)];
}

void tables_init(void)
{
    physical_t last_jump = {(uint64_t)stub_enter_kernel / PAGE_BYTES * PAGE_BYTES};

    boot.root = new_tables(1, FRAME_TABLE);
    *entry_for(last_jump.address, 0, FRAME_BOOT) = pte_for_kernel(last_jump, PAGE_EXECUTE, true);
}

void tables_map(uint64_t address, physical_t start, uint64_t size, unsigned access)
{
    for (uint64_t offset = 0; offset < size; offset += PAGE_BYTES) {
        *entry_for(address + offset, 0, FRAME_TABLE) =
            pte_for_kernel(physical_at(start, offset), access, boot.system.options.isolation);
    }
}

static uint64_t random_base(uint64_t window, unsigned bits)
{
    return window_draw(&stub_random, window, bits, region_tables() * DIRECTORY_BYTES, PAGE_BYTES);
}

/* Returns its top table, and leaves that in no root. It is never global, as it comes and goes. */
static physical_t workspace_table(const struct workspace *workspace)
{
    pte_t *in_root = entry_for(WORKSPACE_ADDRESS, ROOT_LEVEL, FRAME_TABLE);

    for (uint64_t offset = 0; offset < bank_offset(workspace, BANKS); offset += PAGE_BYTES) {
        *entry_for(WORKSPACE_ADDRESS + offset, 0, FRAME_TABLE) =
            pte_for_kernel(physical_at(workspace->start, offset), PAGE_WRITE, true);
    }
    physical_t table = pte_frame(*in_root);
    *in_root = 0;
    return table;
}

/* Leaf tables for every frame, side by side, so that the kernel finds an entry without a walk. */
static physical_t prepare_region(uint64_t base)
{
    uint64_t count = region_tables();
    physical_t tables = new_tables(count, FRAME_TABLE);

    for (uint64_t i = 0; i < count; i++) {
        *entry_for(base + i * DIRECTORY_BYTES, DIRECTORY_LEVEL, FRAME_TABLE) =
            physical_at(tables, i * PAGE_BYTES).address | PTE_KERNEL_TABLE;
    }
    return tables;
}

static void make_vault(uint64_t secret, physical_t direct_entries, physical_t hidden_tables,
                       const struct workspace *workspace)
{
    physical_t vault = memory_allocate(VAULT_WORDS * sizeof(physical_t), FRAME_IMAGE);
    physical_t *words = stub_pointer(vault);

    words[VAULT_MODEL_ROOT] = boot.root;
    words[VAULT_DIRECT_ENTRIES] = direct_entries;
    words[VAULT_HIDDEN_TABLES] = hidden_tables;
    words[VAULT_WORKSPACE] = workspace_table(workspace);
    tables_map(secret + VAULT.address, vault, VAULT_WORDS * sizeof *words, PAGE_WRITE);
}

static void map_iommu(uint64_t secret)
{
    for (unsigned unit = 0; unit < boot.iommu_count; unit++) {
        for (uint64_t offset = 0; offset < VTD_UNIT_BYTES; offset += PAGE_BYTES) {
            *entry_for(secret + vtd_registers(unit).address + offset, 0, FRAME_TABLE) =
                PTE_UNCACHED | pte_for_kernel(physical_at(boot.iommus[unit], offset), PAGE_WRITE,
                                              boot.system.options.isolation);
        }
    }
}

void tables_map_memory(struct workspace *workspace)
{
    const struct frame *frames = stub_pointer(boot.frames);

    uint64_t base = random_base(DIRECT_WINDOW, DIRECT_BITS);
    boot.direct_map = (uint8_t *)base;
    physical_t direct_tables = prepare_region(base);
    physical_t hidden_tables = direct_tables;
    uint64_t secret = base;
    if (boot.system.options.ptrand) {
        secret = random_base(HIDDEN_WINDOW, HIDDEN_BITS);
        hidden_tables = prepare_region(secret);
        boot.system.table_region_bits = HIDDEN_BITS;
    }
    physical_t direct_entries = physical_at(direct_tables, level_index(base, 0) * sizeof(pte_t));
    make_vault(secret, direct_entries, hidden_tables, workspace);
    workspace->banks[0].direct_map = base;
    workspace->memory_end = boot.frame_count * PAGE_BYTES;
    workspace->secret_remainder = secret % DIRECTORY_BYTES;
    map_iommu(secret);

    pte_t *direct = stub_pointer(direct_entries);
    pte_t *hidden = (pte_t *)stub_pointer(hidden_tables) + level_index(secret, 0);
    for (uint64_t number = 0; number < boot.frame_count; number++) {
        if (frames[number].kind != FRAME_ABSENT && frames[number].kind != FRAME_IMAGE) {
            (frames[number].kind == FRAME_TABLE ? hidden : direct)[number] = pte_for_kernel(
                (physical_t){number * PAGE_BYTES}, PAGE_WRITE, boot.system.options.isolation);
        }
    }
    __asm__ volatile("mov %0, %%dr3" : : "r"(secret));
}
