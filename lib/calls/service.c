#include "interfaces/protocols/rm.h"
#include <riffle/service.h>
#include <string.h>

int64_t service_look_up(const char *name)
{
    struct rm_service service = {0};
    size_t length = strlen(name);

    if (length >= sizeof service.name) {
        return -ENOENT;
    }
    memcpy(service.name, name, length);
    return ask_rm_look_up(ENDPOINT_RM, service);
}
