/*
 * What devices can reach. Each driver has a domain, which maps its DMA memory at the physical
 * addresses and nothing else. The domain belongs to the driver's slot, so a move doesn't touch it.
 * Its tables are hidden as page tables are, and only the vault leads to them.
 *
 * Without an IOMMU, each of these succeeds and does nothing.
 */
#ifndef KERNEL_IOMMU_H
#define KERNEL_IOMMU_H

#include "kernel/process/process.h"

void iommu_init(void);

/* The domain keeps a reference to each frame, so none is reused while a device can reach it. */
int iommu_map(const struct process *driver, physical_t start, uint64_t size);

/* A device is a PCI bus, slot and function, in 8, 5 and 3 bits. */
bool iommu_is_anothers(const struct process *driver, uint16_t device);
int iommu_attach(const struct process *driver, uint16_t device);

/* The instance is gone: its devices reach nothing any more. */
void iommu_release(const struct process *driver);

/* Logs the accesses that were blocked, and crashes the drivers whose devices tried them. */
void iommu_check(void);

#endif
