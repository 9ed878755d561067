#include "kernel/arch/x86_64/pic.h"
#include "kernel/arch/x86_64/entry_area.h"
#include "kernel/arch/x86_64/instructions.h"

#define PRIMARY        0x20 /* commands; data is the next port */
#define SECONDARY      0xa0
#define LINES_PER_CHIP 8U

#define COMMAND_INITIALIZE   0x11
#define COMMAND_END          0x20
#define COMMAND_READ_SERVICE 0x0b
#define MODE_8086            0x01

static uint16_t masked = (uint16_t)~(BIT(PIC_TIMER_LINE) | BIT(PIC_CASCADE_LINE));

static void initialize(uint16_t chip, uint8_t first_vector, uint8_t wiring, uint8_t mask)
{
    port_out8(chip, COMMAND_INITIALIZE);
    port_out8(chip + 1, first_vector);
    port_out8(chip + 1, wiring);
    port_out8(chip + 1, MODE_8086);
    port_out8(chip + 1, mask);
    port_out8(chip, COMMAND_READ_SERVICE);
}

void pic_init(void)
{
    initialize(PRIMARY, VECTOR_FIRST_IRQ, BIT(PIC_CASCADE_LINE), (uint8_t)masked);
    initialize(SECONDARY, VECTOR_FIRST_IRQ + LINES_PER_CHIP, PIC_CASCADE_LINE,
               masked >> LINES_PER_CHIP);
}

void pic_set_masked(unsigned line, bool is_masked)
{
    masked = (masked & ~BIT(line)) | (is_masked ? BIT(line) : 0);
    if (line < LINES_PER_CHIP) {
        port_out8(PRIMARY + 1, (uint8_t)masked);
    } else {
        port_out8(SECONDARY + 1, masked >> LINES_PER_CHIP);
    }
}

bool pic_acknowledge(unsigned line)
{
    uint16_t chip = line < LINES_PER_CHIP ? PRIMARY : SECONDARY;
    /* A chip reports a request that went away as its last line, without putting it in service. */
    bool is_real = line % LINES_PER_CHIP != LINES_PER_CHIP - 1 ||
                   (port_in8(chip) & BIT(LINES_PER_CHIP - 1)) != 0;

    if (is_real) {
        if (line != PIC_TIMER_LINE) {
            pic_set_masked(line, true);
        }
        port_out8(chip, COMMAND_END);
    }
    if (chip == SECONDARY) {
        port_out8(PRIMARY, COMMAND_END);
    }
    return is_real;
}
