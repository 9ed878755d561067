/* Finds how to turn the machine off: the FADT names the port, and the DSDT's _S5 the value. */
#include "kernel/boot/stub.h"
#include <string.h>

#define RSDP_RSDT        16
#define TABLE_LENGTH     4
#define TABLE_CONTENTS   36
#define FADT_DSDT        40
#define FADT_PM1A_PORT   64
#define AML_PACKAGE      0x12
#define AML_BYTE         0x0a
#define S5_MAX_BYTES     12
#define SLEEP_TYPE_SHIFT 10
#define SLEEP_ENABLE     BIT(13)

static uint32_t word_at(const uint8_t *table, size_t offset)
{
    uint32_t word;

    memcpy(&word, table + offset, sizeof word);
    return word;
}

static const uint8_t *table_at(const uint8_t *table, size_t offset)
{
    return stub_pointer((physical_t){word_at(table, offset)});
}

static void read_fixed_table(const uint8_t *fadt)
{
    const uint8_t *dsdt = table_at(fadt, FADT_DSDT);
    const uint8_t *end = dsdt + word_at(dsdt, TABLE_LENGTH) - S5_MAX_BYTES;

    for (const uint8_t *at = dsdt + TABLE_CONTENTS; at < end; at++) {
        if (at[0] == '_' && memcmp(at, "_S5_", 4) == 0 && at[4] == AML_PACKAGE) {
            /* Past the package's length, which says how long it is itself, and its count. */
            const uint8_t *first = at + 7 + (at[5] >> 6);
            uint8_t type = first[0] == AML_BYTE ? first[1] : first[0];
            boot.sleep_port = (uint16_t)word_at(fadt, FADT_PM1A_PORT);
            boot.sleep_value = (uint16_t)(type << SLEEP_TYPE_SHIFT | SLEEP_ENABLE);
            return;
        }
    }
}

void acpi_find_sleep(const void *pointer)
{
    if (pointer == NULL) {
        return;
    }
    const uint8_t *rsdt = table_at(pointer, RSDP_RSDT);
    for (size_t at = TABLE_CONTENTS; at < word_at(rsdt, TABLE_LENGTH); at += sizeof(uint32_t)) {
        if (memcmp(table_at(rsdt, at), "FACP", 4) == 0) {
            read_fixed_table(table_at(rsdt, at));
        }
    }
}
