/* The little of the machine that the kernel and its stub drive themselves: the log, and the end. */
#ifndef KERNEL_ARCH_MACHINE_H
#define KERNEL_ARCH_MACHINE_H

#include "kernel/types.h"

/* QEMU exits with twice these, plus one. */
enum machine_failure {
    MACHINE_PANIC = 1,
    MACHINE_BOOT_REFUSED = 2,
};

/* The system log goes out of the second serial port. */
void machine_log_init(void);
void machine_log(const char *text, size_t length);

/* Ends an emulator, and halts anything else. */
_Noreturn void machine_fail(enum machine_failure failure);

/* One of ACPI's PM1 control blocks, and its type for sleep state 5. Port zero: there is none. */
struct RIFFLE_PINNED sleep_control {
    uint16_t port;
    uint16_t type;
};

#define SLEEP_CONTROLS 2

/* Halts if the firmware gave no way to turn the machine off. */
_Noreturn void machine_power_off(const struct sleep_control controls[SLEEP_CONTROLS]);

#endif
