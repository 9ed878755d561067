#include "interfaces/protocols/rm.h"
#include <riffle/service.h>
#include <string.h>

int64_t service_look_up(const char *name)
{
    struct message message = {.type = RM_LOOK_UP};
    size_t length = strlen(name);

    if (length >= COMPONENT_NAME_SIZE) {
        return -ENOENT;
    }
    memcpy(PAYLOAD_AS(struct rm_request, &message.payload)->name, name, length);
    return ipc_call(ENDPOINT_RM, &message);
}
