/* Just enough of ECMA-119 to find a file in the first sector of the root directory. */
#include "drivers/cdrom/cdrom.h"

#include <string.h>

#define PRIMARY_DESCRIPTOR_SECTOR 16
#define PRIMARY_SIGNATURE         "\001CD001"
#define LOWER_CASE_BIT            0x20
#define ROOT_RECORD               156

/* Offsets in a directory record. Each number is stored little-endian first. */
enum record_field {
    RECORD_LENGTH = 0,
    RECORD_SECTOR = 2,
    RECORD_SIZE = 10,
    RECORD_NAME_LENGTH = 32,
    RECORD_NAME = 33,
};

static struct cd_file file_of(const uint8_t *record)
{
    struct cd_file file;
    memcpy(&file.sector, record + RECORD_SECTOR, sizeof file.sector);
    memcpy(&file.size, record + RECORD_SIZE, sizeof file.size);
    return file;
}

/* The standard wants capitals, but xorriso may keep a name as it is. */
static bool is_named(const uint8_t *record, const char *name, size_t length)
{
    bool is_same = record[RECORD_NAME_LENGTH] == length;
    for (size_t index = 0; is_same && index < length; index++) {
        is_same = (record[RECORD_NAME + index] | LOWER_CASE_BIT) == name[index];
    }
    return is_same;
}

bool iso9660_find(const char *name, struct cd_file *file)
{
    const uint8_t *volume = atapi_read(PRIMARY_DESCRIPTOR_SECTOR, 1);
    if (volume == NULL || memcmp(volume, PRIMARY_SIGNATURE, strlen(PRIMARY_SIGNATURE)) != 0) {
        return false;
    }
    const uint8_t *directory = atapi_read(file_of(volume + ROOT_RECORD).sector, 1);
    size_t length = strlen(name);
    size_t offset = 0;
    while (directory != NULL && offset + RECORD_NAME + length <= CD_SECTOR_BYTES &&
           directory[offset + RECORD_LENGTH] != 0) {
        const uint8_t *record = directory + offset;
        if (is_named(record, name, length)) {
            *file = file_of(record);
            return true;
        }
        offset += record[RECORD_LENGTH];
    }
    return false;
}
