#include "kernel/arch/x86_64/machine.h"
#include "kernel/arch/x86_64/instructions.h"

#define LOG_PORT        0x2f8
#define DEBUG_EXIT_PORT 0xf4

#define UART_DATA         0
#define UART_INTERRUPTS   1
#define UART_LINE_CONTROL 3
#define UART_LINE_STATUS  5
#define UART_SET_DIVISOR  0x80
#define UART_8N1          0x03
#define UART_CAN_SEND     0x20

#define SLEEP_TYPE_SHIFT 10
#define SLEEP_TYPE       (7U << SLEEP_TYPE_SHIFT)
#define SLEEP_ENABLE     BIT(13)

void machine_log_init(void)
{
    port_out8(LOG_PORT + UART_LINE_CONTROL, UART_SET_DIVISOR);
    port_out8(LOG_PORT + UART_DATA, 1); /* 115,200 baud */
    port_out8(LOG_PORT + UART_INTERRUPTS, 0);
    port_out8(LOG_PORT + UART_LINE_CONTROL, UART_8N1);
    port_out8(LOG_PORT + UART_INTERRUPTS, 0);
}

void machine_log(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        /* An absent port reads as all ones. */
        while (!(port_in8(LOG_PORT + UART_LINE_STATUS) & UART_CAN_SEND)) {
            __builtin_ia32_pause();
        }
        port_out8(LOG_PORT + UART_DATA, (uint8_t)text[i]);
    }
}

static _Noreturn void halt(void)
{
    for (;;) {
        __asm__ volatile("cli; hlt");
    }
}

void machine_fail(enum machine_failure failure)
{
    port_out8(DEBUG_EXIT_PORT, (uint8_t)failure);
    halt();
}

static void write_sleep(const struct sleep_control controls[SLEEP_CONTROLS], uint16_t enable)
{
    for (const struct sleep_control *it = controls; it < controls + SLEEP_CONTROLS; it++) {
        if (it->port != 0) {
            uint16_t kept = port_in16(it->port) & ~SLEEP_TYPE;
            port_out16(it->port, kept | (it->type << SLEEP_TYPE_SHIFT & SLEEP_TYPE) | enable);
        }
    }
}

void machine_power_off(const struct sleep_control controls[SLEEP_CONTROLS])
{
    write_sleep(controls, 0); /* both must have their types before either acts */
    write_sleep(controls, SLEEP_ENABLE);
    halt();
}
