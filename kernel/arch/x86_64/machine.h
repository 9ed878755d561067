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

/* With the port and value of ACPI's sleep state 5; halts if the firmware gave none. */
_Noreturn void machine_power_off(uint16_t port, uint16_t value);

#endif
