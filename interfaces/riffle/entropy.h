/* Whether the kernel's generator can be trusted. Timing alone never counts. */
#ifndef RIFFLE_ENTROPY_H
#define RIFFLE_ENTROPY_H

#include <riffle/abi.h>
#include <stdbool.h>

/* The sources that the boot stub reaches, in time for the first layouts. */
#define ENTROPY_GOOD_AT_BOOT (ENTROPY_RDSEED | ENTROPY_RDRAND | ENTROPY_HOST)

/* A boot with the option `seed` is predictable on purpose, so nothing warns or refuses there. */
static inline bool entropy_was_lacking_at_boot(const struct system_info *system)
{
    return !system->options.seeded && !(system->entropy_sources & ENTROPY_GOOD_AT_BOOT);
}

static inline bool entropy_is_lacking(const struct system_info *system)
{
    return entropy_was_lacking_at_boot(system) && !(system->entropy_sources & ENTROPY_DEVICE);
}

#endif
