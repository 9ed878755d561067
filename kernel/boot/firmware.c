/* What the machine can tell before any driver runs: QEMU's fw_cfg files, and the date. */
#include "kernel/arch/x86_64/instructions.h"
#include "kernel/boot/stub.h"
#include <string.h>

#define CONFIG_SELECTOR  0x510
#define CONFIG_DATA      0x511
#define CONFIG_SIGNATURE 0x00
#define CONFIG_DIRECTORY 0x19

#define CMOS_INDEX      0x70
#define CMOS_DATA       0x71
#define CMOS_STATUS_A   0x0a
#define CMOS_STATUS_B   0x0b
#define CMOS_UPDATING   0x80
#define CMOS_BINARY     0x04
#define CMOS_MAX_WAIT   100000
#define DAYS_UNTIL_2000 10957UL

enum cmos_field {
    CMOS_SECOND = 0,
    CMOS_MINUTE = 2,
    CMOS_HOUR = 4,
    CMOS_DAY = 7,
    CMOS_MONTH = 8,
    CMOS_YEAR = 9,
};

/* Its numbers are big-endian. */
struct config_file {
    uint32_t size;
    uint16_t selector;
    uint16_t reserved;
    char name[56];
};

static void read_config(void *memory, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)memory)[i] = port_in8(CONFIG_DATA);
    }
}

size_t firmware_read(const char *name, void *contents, size_t capacity)
{
    char signature[4];
    uint32_t count;

    port_out16(CONFIG_SELECTOR, CONFIG_SIGNATURE);
    read_config(signature, sizeof signature);
    if (memcmp(signature, "QEMU", sizeof signature) != 0) {
        return 0;
    }
    port_out16(CONFIG_SELECTOR, CONFIG_DIRECTORY);
    read_config(&count, sizeof count);
    for (count = __builtin_bswap32(count); count > 0; count--) {
        struct config_file file;
        read_config(&file, sizeof file);
        if (strcmp(file.name, name) == 0) {
            port_out16(CONFIG_SELECTOR, __builtin_bswap16(file.selector));
            read_config(contents, smaller(capacity, __builtin_bswap32(file.size)));
            return __builtin_bswap32(file.size);
        }
    }
    return 0;
}

static uint8_t cmos_byte(uint8_t index)
{
    port_out8(CMOS_INDEX, index);
    return port_in8(CMOS_DATA);
}

static uint64_t cmos_number(enum cmos_field field)
{
    uint8_t value = cmos_byte(field);

    return cmos_byte(CMOS_STATUS_B) & CMOS_BINARY ? value : value / 16 * 10 + value % 16;
}

/* The clock keeps UTC, in 24 hours. Every fourth year of this century is a leap year. */
static uint64_t cmos_seconds(void)
{
    static const uint16_t days_before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};

    for (int i = 0; i < CMOS_MAX_WAIT && (cmos_byte(CMOS_STATUS_A) & CMOS_UPDATING); i++) {
        __builtin_ia32_pause();
    }
    uint64_t year = cmos_number(CMOS_YEAR);
    uint64_t month = (cmos_number(CMOS_MONTH) - 1) % ARRAY_SIZE(days_before);
    uint64_t leap_days = (year + 3) / 4 + (year % 4 == 0 && month >= 2);
    uint64_t days =
        DAYS_UNTIL_2000 + year * 365 + leap_days + days_before[month] + cmos_number(CMOS_DAY) - 1;
    return ((days * 24 + cmos_number(CMOS_HOUR)) * 60 + cmos_number(CMOS_MINUTE)) * 60 +
           cmos_number(CMOS_SECOND);
}

uint64_t firmware_time_ns(void)
{
    uint64_t seconds = cmos_seconds();

    for (uint64_t again = cmos_seconds(); again != seconds; again = cmos_seconds()) {
        seconds = again;
    }
    return seconds * NS_PER_SECOND;
}
