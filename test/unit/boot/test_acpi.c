/* The stub's reader of ACPI, on the tables of machines that the emulator can't be. */
#include "kernel/boot/stub.h"
#include "test/check.h"

#include <string.h>
#include <sys/mman.h>

#define TABLE_COUNT  8
#define HEADER_BYTES 36
#define OLD_FADT     116
#define NEW_FADT     244

struct boot_info boot;

static uint8_t rsdp[36];
static uint8_t *next_table;

static void put(uint8_t *table, size_t offset, uint64_t value, size_t size)
{
    memcpy(table + offset, &value, size);
}

/* The stub reaches only the first 4 GiB. */
static void begin(void)
{
    memset(&boot, 0, sizeof boot);
    memset(rsdp, 0, sizeof rsdp);
    next_table = mmap(NULL, TABLE_COUNT * PAGE_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
    CHECK(next_table != MAP_FAILED);
}

static uint8_t *make(const char *signature, size_t length)
{
    uint8_t *table = next_table;

    next_table += PAGE_BYTES;
    memcpy(table, signature, 4);
    put(table, 4, length, 4);
    return table;
}

static uint8_t *make_fadt(size_t length, const char *aml, size_t aml_bytes)
{
    uint8_t *fadt = make("FACP", length);
    uint8_t *dsdt = make("DSDT", HEADER_BYTES + aml_bytes);

    memcpy(dsdt + HEADER_BYTES, aml, aml_bytes);
    put(fadt, length == NEW_FADT ? 140 : 40, (uint64_t)dsdt, length == NEW_FADT ? 8 : 4);
    put(fadt, 64, 0x404, 4);
    put(fadt, 68, 0x504, 4);
    return fadt;
}

static void list_in_rsdt(const uint8_t *table)
{
    uint8_t *rsdt = make("RSDT", HEADER_BYTES + 4);

    put(rsdt, HEADER_BYTES, (uint64_t)table, 4);
    put(rsdp, 16, (uint64_t)rsdt, 4);
}

static void list_in_xsdt(uint64_t first, const uint8_t *second)
{
    uint8_t *xsdt = make("XSDT", HEADER_BYTES + 16);

    put(xsdt, HEADER_BYTES, first, 8);
    put(xsdt, HEADER_BYTES + 8, (uint64_t)second, 8);
    rsdp[15] = 2;
    put(rsdp, 24, (uint64_t)xsdt, 8);
}

static bool sleeps_by(unsigned block, uint16_t port, uint16_t type)
{
    return boot.sleep[block].port == port && boot.sleep[block].type == type;
}

#define WITH_SIZE(text) text, sizeof(text) - 1
#define S5_BYTES        WITH_SIZE("\x08_S5_\x12\x08\x04\x0a\x07\x0a\x05\x00\x00")

TEST(both_blocks_have_their_own_port_and_type)
{
    begin();
    list_in_rsdt(make_fadt(OLD_FADT, S5_BYTES));
    acpi_read(rsdp);
    CHECK(sleeps_by(0, 0x404, 7) && sleeps_by(1, 0x504, 5));
}

TEST(the_xsdt_and_the_wide_fields_count_first)
{
    begin();
    list_in_rsdt(make_fadt(OLD_FADT, S5_BYTES));
    uint8_t *fadt = make_fadt(NEW_FADT, WITH_SIZE("\x08_S5_\x12\x46\x00\x02\x0b\x06\x00\x01"));
    fadt[172] = 1;
    put(fadt, 176, 0x1804, 8);
    list_in_xsdt(1UL << 40, fadt);
    acpi_read(rsdp);
    CHECK(sleeps_by(0, 0x1804, 6) && sleeps_by(1, 0x504, 1));
}

TEST(an_xsdt_that_is_out_of_reach_leaves_the_rsdt)
{
    begin();
    list_in_rsdt(make_fadt(OLD_FADT, S5_BYTES));
    rsdp[15] = 2;
    put(rsdp, 24, 1UL << 32, 8);
    acpi_read(rsdp);
    CHECK(sleeps_by(0, 0x404, 7));
}

TEST(without_a_sleep_state_no_port_is_written)
{
    begin();
    list_in_rsdt(make_fadt(OLD_FADT, WITH_SIZE("\x08_S4_\x12\x06\x04\x01\x01\x00\x00_S5_")));
    acpi_read(rsdp);
    CHECK(boot.sleep[0].port == 0 && boot.sleep[1].port == 0);
}

/* Each unit has a device's scope, and an entry of another kind follows it. */
static uint8_t *make_dmar(size_t units)
{
    uint8_t *dmar = make("DMAR", 48 + units * 48);

    for (size_t unit = 0; unit < units; unit++) {
        uint8_t *entry = dmar + 48 + unit * 48;
        put(entry, 2, 24, 2);
        put(entry, 8, 0xfed90000 + unit * PAGE_BYTES, 8);
        put(entry, 24, 1, 2);
        put(entry, 26, 24, 2);
    }
    return dmar;
}

TEST(every_unit_of_the_iommu_is_found)
{
    begin();
    list_in_xsdt(0, make_dmar(MAX_IOMMUS));
    acpi_read(rsdp);
    CHECK(boot.iommu_count == MAX_IOMMUS);
    CHECK(boot.iommus[0].address == 0xfed90000 && boot.iommus[15].address == 0xfed9f000);
}

TEST(too_many_units_or_a_damaged_list_give_none)
{
    begin();
    list_in_rsdt(make_dmar(MAX_IOMMUS + 1));
    acpi_read(rsdp);
    CHECK(boot.iommu_count == 0);

    static const uint16_t wrong_lengths[] = {0, 8, 200};
    for (size_t i = 0; i < ARRAY_SIZE(wrong_lengths); i++) {
        begin();
        uint8_t *dmar = make_dmar(2);
        put(dmar, 48 + 48 + 2, wrong_lengths[i], 2);
        list_in_rsdt(dmar);
        acpi_read(rsdp);
        CHECK(boot.iommu_count == 0);
    }
}
