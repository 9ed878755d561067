/* Takes the place of `uart`, and crashes at a write that ends with an exclamation mark. */
#include "interfaces/protocols/character.h"

#include <errno.h>
#include <riffle/component.h>

static int64_t call(const struct message *request, struct payload *)
{
    struct buffer bytes = request->buffers[0];
    char last = 0;

    if (request->type != CHARACTER_WRITE) {
        return request->type == CHARACTER_READ ? -EAGAIN : 0;
    }
    if (buffer_read(bytes, bytes.size - 1, &last, 1) == 0 && last == '!') {
        __builtin_trap();
    }
    return bytes.size;
}

const struct component component = {.call = call};
