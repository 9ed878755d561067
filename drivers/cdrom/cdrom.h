/* Reading the CD. */
#ifndef DRIVERS_CDROM_CDROM_H
#define DRIVERS_CDROM_CDROM_H

#include <stdbool.h>
#include <stdint.h>

#define CD_SECTOR_BYTES 2048U
#define CD_READ_SECTORS 32U /* the most that one read takes */

#define ATAPI_DRIVES 32 /* at most */

struct cd_file {
    uint32_t sector;
    uint32_t size;
};

/* Returns zero or a negated errno. */
int atapi_open(void);

/* Chooses the drive for later reads. False if it is not a CD drive. */
bool atapi_select(unsigned drive);

/* Returns the bytes, which last until the next read, or NULL. */
const uint8_t *atapi_read(uint32_t sector, uint32_t count);

/* Finds a file in the root directory, by a lower-case name such as "root.img;1". */
bool iso9660_find(const char *name, struct cd_file *file);

#endif
