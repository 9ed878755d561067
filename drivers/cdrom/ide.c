/* The IDE controller of QEMU's `pc` machine, by bus-master DMA. */
#include "drivers/cdrom/controller.h"

#include <errno.h>
#include <riffle/component.h>

#define PIIX3_IDE         PCI_ID(0x8086, 0x7010)
#define BUS_MASTER_BAR    4
#define BUS_MASTER_STRIDE 8 /* from the first channel's registers to the second's */
#define DRIVES            4

/* From a channel's first port. */
enum drive_register {
    DATA = 0,
    FEATURES = 1,
    DEVICE = 6,
    STATUS = 7,
    COMMAND = 7,
    CONTROL = 0x206,
};

enum bus_master_register {
    DMA_COMMAND = 0,
    DMA_STATUS = 2,
    DMA_TABLE = 4,
};

enum {
    DEVICE_FIRST = 0xa0,
    DEVICE_SECOND = 0xb0,
    STATUS_ABSENT = 0xff,
    CONTROL_NO_INTERRUPT = 0x02,
    DMA_START = 0x01,
    DMA_TO_MEMORY = 0x08,
    DMA_ACTIVE = 0x01,
    DMA_ERROR = 0x02,
    DMA_INTERRUPT = 0x04,
    REGION_IS_LAST = 0x8000,
};

struct RIFFLE_PINNED region {
    uint32_t address;
    uint16_t size;
    uint16_t flags;
};

/* A region a sector, since none may cross a multiple of 64 KiB. */
struct RIFFLE_PINNED dma_memory {
    uint8_t data[CD_READ_SECTORS * CD_SECTOR_BYTES];
    struct region regions[CD_READ_SECTORS];
};

static const uint16_t channel_ports[] = {0x1f0, 0x170};

static struct dma_memory *memory;
static uint64_t memory_physical;
static uint16_t bus_master_ports;
static unsigned channel;

static uint8_t get_status(void)
{
    return (uint8_t)kernel_port_read(channel_ports[channel] + STATUS, 1);
}

static void set(enum drive_register which, uint8_t value)
{
    kernel_port_write(channel_ports[channel] + which, 1, value);
}

static uint16_t dma_port(enum bus_master_register which)
{
    return (uint16_t)(bus_master_ports + channel * BUS_MASTER_STRIDE + which);
}

static int open_ide(const struct pci_description *device)
{
    bus_master_ports = (uint16_t)device->bars[BUS_MASTER_BAR].start;
    memory = component_bulk_dma(sizeof *memory, &memory_physical);
    return memory == NULL || memory_physical + sizeof *memory > UINT32_MAX ? -ENOMEM : 0;
}

/* Returns the status once those bits are clear or there is an error; STATUS_ERROR on a time-out. */
static uint8_t wait_until_clear(uint8_t bits)
{
    uint64_t deadline_ns = kernel_clock() + TIMEOUT_NS;
    for (;;) {
        bool is_late = kernel_clock() > deadline_ns;
        uint8_t status = get_status();
        if (!(status & bits) || (status & (STATUS_BUSY | STATUS_ERROR)) == STATUS_ERROR) {
            return status;
        }
        if (is_late) {
            return STATUS_ERROR;
        }
    }
}

static bool select_drive(unsigned drive)
{
    if (drive >= DRIVES) {
        return false;
    }
    channel = drive / 2;
    set(CONTROL, CONTROL_NO_INTERRUPT);
    set(DEVICE, drive % 2 == 0 ? DEVICE_FIRST : DEVICE_SECOND);
    return get_status() != STATUS_ABSENT;
}

static void prepare_dma(uint32_t count)
{
    for (uint32_t index = 0; index < count; index++) {
        memory->regions[index] = (struct region){
            .address = (uint32_t)memory_physical + index * CD_SECTOR_BYTES,
            .size = CD_SECTOR_BYTES,
            .flags = index == count - 1 ? REGION_IS_LAST : 0,
        };
    }
    uint64_t table = memory_physical + offsetof(struct dma_memory, regions);
    kernel_port_write(dma_port(DMA_TABLE), 4, (uint32_t)table);
    kernel_port_write(dma_port(DMA_COMMAND), 1, DMA_TO_MEMORY);
    kernel_port_write(dma_port(DMA_STATUS), 1, DMA_ERROR | DMA_INTERRUPT);
}

static const uint8_t *read_sectors(const uint8_t packet[PACKET_BYTES], uint32_t count)
{
    prepare_dma(count);
    set(FEATURES, FEATURE_DMA);
    set(COMMAND, COMMAND_PACKET);
    if ((wait_until_clear(STATUS_BUSY) & (STATUS_WANTS_DATA | STATUS_ERROR)) != STATUS_WANTS_DATA) {
        return NULL;
    }
    for (unsigned index = 0; index < PACKET_BYTES; index += 2) {
        kernel_port_write(channel_ports[channel] + DATA, 2, packet[index] | packet[index + 1] << 8);
    }
    kernel_port_write(dma_port(DMA_COMMAND), 1, DMA_TO_MEMORY | DMA_START);
    uint8_t status = wait_until_clear(STATUS_BUSY | STATUS_WANTS_DATA);
    int64_t dma_status = kernel_port_read(dma_port(DMA_STATUS), 1);
    kernel_port_write(dma_port(DMA_COMMAND), 1, DMA_TO_MEMORY);
    return (status & STATUS_ERROR) || (dma_status & (DMA_ACTIVE | DMA_ERROR)) ? NULL : memory->data;
}

const struct controller ide_controller = {
    .pci_id = PIIX3_IDE, .open = open_ide, .select = select_drive, .read = read_sectors};
