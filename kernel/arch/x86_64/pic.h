/* The two 8259 interrupt controllers. Every line starts masked, but the timer's. */
#ifndef KERNEL_ARCH_PIC_H
#define KERNEL_ARCH_PIC_H

#include "kernel/types.h"

#define PIC_LINES        16U
#define PIC_TIMER_LINE   0U
#define PIC_CASCADE_LINE 2U

void pic_init(void);
void pic_set_masked(unsigned line, bool is_masked);

/* Ends an interrupt, leaving a device's line masked. False if it was spurious. */
bool pic_acknowledge(unsigned line);

#endif
