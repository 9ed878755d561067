/* What the driver `stray` answers. An address is the payload's first word. */
#ifndef TEST_DEVICES_STRAY_H
#define TEST_DEVICES_STRAY_H

enum stray_request {
    STRAY_OWN,   /* has the device write a word to its own DMA memory, and returns that word */
    STRAY_AIM,   /* has it write the word at a physical address */
    STRAY_READ,  /* has it read a list of descriptors there */
    STRAY_MAP,   /* maps a page of device memory, or returns -EPERM */
    STRAY_CLAIM, /* claims virtio-rng's device too, and returns what pci said */
    STRAY_REQUEST_COUNT,
};

#endif
