/* A device that has an attestation key answers verifiers, whatever else it runs. */
#include "userland/init/init.h"

#ifdef __riffle__
#include <riffle/ipc.h>
#include <unistd.h>

#include "interfaces/protocols/attest.h"

#define RELAY_PATH "/sbin/attest-relay"

void attestation_start(void)
{
    if (ask_attest_has_key(ENDPOINT_ATTEST) == 1 && fork_session() == 0) {
        execl(RELAY_PATH, RELAY_PATH, (char *)NULL);
        _exit(STATUS_CANNOT_RUN);
    }
}
#else
void attestation_start(void)
{
}
#endif
