/* The AHCI controller of QEMU's `q35` machine. One port runs at a time, with one command. */
#include "drivers/cdrom/controller.h"

#include <errno.h>
#include <riffle/component.h>
#include <string.h>

#define ICH9_AHCI       PCI_ID(0x8086, 0x2922)
#define REGISTERS_BAR   5
#define AHCI_ENABLE     0x80000000U
#define SIGNATURE_ATAPI 0xeb140101U

/* Registers are counted in words. */
enum controller_register {
    CONTROL = 1,
    PORTS_PRESENT = 3,
    FIRST_PORT = 0x40,
    WORDS_PER_PORT = 0x20,
};

enum port_register {
    LIST_ADDRESS = 0,
    ANSWERS_ADDRESS = 2,
    EVENTS = 4,
    STATE = 6,
    DRIVE_STATUS = 8,
    SIGNATURE = 9,
    LINK_STATUS = 10,
    LINK_ERRORS = 12,
    ISSUED = 14,
};

enum {
    STATE_START = 1 << 0,
    STATE_RECEIVE = 1 << 4,
    STATE_RECEIVING = 1 << 14,
    STATE_RUNNING = 1 << 15,
    EVENT_DRIVE_ERROR = 1 << 30,
    LINK_DETECTION = 0xf,
    LINK_UP = 3,
    FRAME_TO_DRIVE = 0x27,
    FRAME_IS_COMMAND = 0x80,
    FRAME_WORDS = 5,
    HEADER_HAS_PACKET = 1 << 5,
};

struct RIFFLE_PINNED command_header {
    uint16_t flags;
    uint16_t region_count;
    uint32_t transferred;
    uint64_t command_address;
    uint32_t reserved[4];
};

struct RIFFLE_PINNED command {
    uint8_t frame[64];
    uint8_t packet[64];
    uint64_t data_address;
    uint32_t reserved;
    uint32_t last_byte;
};

/* In this order, each part is aligned as the controller needs. */
struct RIFFLE_PINNED ahci_memory {
    uint8_t data[CD_READ_SECTORS * CD_SECTOR_BYTES];
    struct command_header list[32];
    uint8_t answers[256];
    struct command command;
};

static struct ahci_memory *memory;
static uint64_t memory_physical;
static volatile uint32_t *registers;
static unsigned port;

static volatile uint32_t *at(enum port_register which)
{
    return &registers[FIRST_PORT + port * WORDS_PER_PORT + which];
}

static bool is_present(unsigned number)
{
    return registers[PORTS_PRESENT] >> number & 1;
}

/* False on a time-out, or once one of `failures` is among the port's events. */
static bool wait_until_clear(enum port_register which, uint32_t bits, uint32_t failures)
{
    uint64_t deadline_ns = kernel_clock() + TIMEOUT_NS;
    for (;;) {
        bool is_late = kernel_clock() > deadline_ns;
        bool is_clear = !(*at(which) & bits);
        bool has_failed = *at(EVENTS) & failures;
        if (is_clear || has_failed || is_late) {
            return is_clear && !has_failed;
        }
    }
}

static void stop_port(void)
{
    *at(STATE) &= ~(uint32_t)STATE_START;
    wait_until_clear(STATE, STATE_RUNNING, 0);
    *at(STATE) &= ~(uint32_t)STATE_RECEIVE;
    wait_until_clear(STATE, STATE_RECEIVING, 0);
}

static void set_address(enum port_register which, size_t offset)
{
    at(which)[0] = (uint32_t)(memory_physical + offset);
    at(which)[1] = (uint32_t)((memory_physical + offset) >> 32);
}

static void start_port(void)
{
    set_address(LIST_ADDRESS, offsetof(struct ahci_memory, list));
    set_address(ANSWERS_ADDRESS, offsetof(struct ahci_memory, answers));
    *at(LINK_ERRORS) = UINT32_MAX;
    *at(STATE) |= STATE_RECEIVE;
    *at(STATE) |= STATE_START;
}

/* The firmware leaves ports running, and writing to its own memory. */
static void stop_all_ports(void)
{
    for (port = 0; port < ATAPI_DRIVES; port++) {
        if (is_present(port)) {
            stop_port();
        }
    }
}

static int open_ahci(const struct pci_description *device)
{
    const struct pci_bar *bar = &device->bars[REGISTERS_BAR];
    registers = component_map_device(bar->start, bar->size);
    memory = component_bulk_dma(sizeof *memory, &memory_physical);
    if (registers == NULL || memory == NULL) {
        return -EIO;
    }
    registers[CONTROL] |= AHCI_ENABLE;
    return 0;
}

static bool select_drive(unsigned drive)
{
    stop_all_ports();
    port = drive;
    if (!is_present(port) || (*at(LINK_STATUS) & LINK_DETECTION) != LINK_UP) {
        return false;
    }
    start_port();
    return *at(SIGNATURE) == SIGNATURE_ATAPI;
}

static const uint8_t *read_sectors(const uint8_t packet[PACKET_BYTES], uint32_t count)
{
    memory->command = (struct command){
        .frame = {FRAME_TO_DRIVE, FRAME_IS_COMMAND, COMMAND_PACKET, FEATURE_DMA},
        .data_address = memory_physical,
        .last_byte = count * CD_SECTOR_BYTES - 1,
    };
    memcpy(memory->command.packet, packet, PACKET_BYTES);
    memory->list[0] = (struct command_header){
        .flags = FRAME_WORDS | HEADER_HAS_PACKET,
        .region_count = 1,
        .command_address = memory_physical + offsetof(struct ahci_memory, command),
    };
    *at(EVENTS) = UINT32_MAX;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    *at(ISSUED) = 1;
    if (wait_until_clear(ISSUED, 1, EVENT_DRIVE_ERROR) &&
        wait_until_clear(DRIVE_STATUS, STATUS_BUSY | STATUS_WANTS_DATA, EVENT_DRIVE_ERROR)) {
        return memory->data;
    }
    /* After an error, a port takes no command until it has been restarted. */
    stop_port();
    start_port();
    return NULL;
}

const struct controller ahci_controller = {
    .pci_id = ICH9_AHCI, .open = open_ahci, .select = select_drive, .read = read_sectors};
