#include "kernel/arch/x86_64/vtd.h"
#include "kernel/arch/x86_64/instructions.h"
#include "kernel/arch/x86_64/table.h"
#include "kernel/panic.h"

enum vtd_register {
    VERSION = 0x00,
    CAPABILITIES = 0x08,
    EXTENSIONS = 0x10,
    COMMAND = 0x18,
    STATUS = 0x1c,
    ROOT = 0x20,
    CONTEXT_CACHE = 0x2c, /* the upper half, which has the command */
    FAULT_STATUS = 0x34,
};

#define OFFSET_UNIT       16 /* of the registers whose place a unit chooses */
#define TLB_COMMAND       12 /* from such a place */
#define FIRST_QUEUED_ONLY 6  /* the version that can't be flushed through registers */
#define HAS_THREE_LEVELS  BIT(9)
#define HAS_FOUR_LEVELS   BIT(10)

#define TRANSLATE      BIT(31)
#define SET_ROOT       BIT(30)
#define FLUSHING       BIT(31)
#define ALL_CONTEXTS   BIT(29)
#define ALL_PAGES      (BIT(28) | BIT(17) | BIT(16)) /* and wait for transfers under way */
#define FAULTS_LOST    BIT(0)
#define FAULTS_PENDING BIT(1)
#define RECORD_BYTES   16
#define RECORD_DEVICE  8
#define RECORD_FLAGS   12
#define RECORD_IS_READ BIT(30)
#define RECORD_IS_FULL BIT(31)
#define MOST_POLLS     10000000

#define MSR_APIC     0x1b
#define APIC_ENABLED (BIT(10) | BIT(11))

static uint32_t get(unsigned unit, uint64_t offset)
{
    uint32_t value;

    __asm__ volatile(SECRET_LOAD "mov (%%r11,%1), %0\n" SECRET_DROP
                     : "=r"(value)
                     : "r"(vtd_registers(unit).address + offset)
                     : "r11", "cc");
    return value;
}

static void set(unsigned unit, uint64_t offset, uint32_t value)
{
    __asm__ volatile(SECRET_LOAD "mov %0, (%%r11,%1)\n" SECRET_DROP
                     :
                     : "r"(value), "r"(vtd_registers(unit).address + offset)
                     : "r11", "cc");
}

static uint64_t field(unsigned unit, uint64_t offset, unsigned first_bit, unsigned bits)
{
    return table_read(vtd_registers(unit), offset / sizeof(uint64_t)) >> first_bit &
           (BIT(bits) - 1);
}

static void await(unsigned unit, uint64_t offset, uint32_t mask, uint32_t value)
{
    for (unsigned polls = 0; (get(unit, offset) & mask) != value; polls++) {
        if (polls == MOST_POLLS) {
            panic("the IOMMU doesn't answer: boot with iommu=off");
        }
    }
}

unsigned vtd_levels(void)
{
    uint32_t common = boot.iommu_count != 0 ? HAS_THREE_LEVELS | HAS_FOUR_LEVELS : 0;

    for (unsigned unit = 0; unit < boot.iommu_count; unit++) {
        uint64_t domains = BIT(4 + 2 * field(unit, CAPABILITIES, 0, 3));
        bool is_usable = get(unit, VERSION) >> 4 < FIRST_QUEUED_ONLY && domains >= COMPONENT_SLOTS;
        common &= is_usable ? get(unit, CAPABILITIES) : 0;
    }
    return common == 0 ? 0 : 3 + !(common & HAS_THREE_LEVELS);
}

void vtd_flush(void)
{
    __asm__ volatile("wbinvd" : : : "memory"); /* a unit may read its tables past the caches */
    for (unsigned unit = 0; unit < boot.iommu_count; unit++) {
        uint64_t tlb = field(unit, EXTENSIONS, 8, 10) * OFFSET_UNIT + TLB_COMMAND;
        set(unit, CONTEXT_CACHE, FLUSHING | ALL_CONTEXTS);
        await(unit, CONTEXT_CACHE, FLUSHING, 0);
        set(unit, tlb, FLUSHING | ALL_PAGES);
        await(unit, tlb, FLUSHING, 0);
    }
}

static void command(uint32_t bit)
{
    for (unsigned unit = 0; unit < boot.iommu_count; unit++) {
        set(unit, COMMAND, bit);
        await(unit, STATUS, bit, bit);
    }
}

void vtd_start(physical_t root)
{
    for (unsigned unit = 0; unit < boot.iommu_count; unit++) {
        table_write(vtd_registers(unit), ROOT / sizeof(uint64_t), root.address);
    }
    command(SET_ROOT);
    vtd_flush();
    command(TRANSLATE);
    /*
     * A write to the local APIC's addresses passes the tables by, as an interrupt message of any
     * kind. Ours all come from the 8259s, so the CPU can do without its APIC.
     */
    msr_write(MSR_APIC, msr_read(MSR_APIC) & ~APIC_ENABLED);
}

void vtd_report(void (*note)(uint16_t device, uint64_t address, bool is_write))
{
    for (unsigned unit = 0; unit < boot.iommu_count; unit++) {
        if (!(get(unit, FAULT_STATUS) & (FAULTS_PENDING | FAULTS_LOST))) {
            continue;
        }
        uint64_t record = field(unit, CAPABILITIES, 24, 10) * OFFSET_UNIT;
        uint64_t last = record + field(unit, CAPABILITIES, 40, 8) * RECORD_BYTES;
        for (; record <= last; record += RECORD_BYTES) {
            uint32_t flags = get(unit, record + RECORD_FLAGS);
            if (flags & RECORD_IS_FULL) {
                note((uint16_t)get(unit, record + RECORD_DEVICE),
                     field(unit, record, 12, 52) * PAGE_BYTES, !(flags & RECORD_IS_READ));
                set(unit, record + RECORD_FLAGS, RECORD_IS_FULL);
            }
        }
        set(unit, FAULT_STATUS, FAULTS_LOST);
    }
}
