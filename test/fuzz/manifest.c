/*
 * A libFuzzer target. A manifest is refused with its line, or grants only rights that exist. The
 * same text as another editor saves it gives the same result.
 */
#include <assert.h>
#include <riffle/loader.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static size_t resave(const uint8_t *text, size_t size, char *saved)
{
    size_t length = sizeof BYTE_ORDER_MARK - 1;

    memcpy(saved, BYTE_ORDER_MARK, length);
    for (size_t index = 0; index < size; index++) {
        if (text[index] == '\n' && (index == 0 || text[index - 1] != '\r')) {
            saved[length++] = '\r';
        }
        saved[length++] = text[index] == ' ' ? '\t' : (char)text[index];
    }
    return length;
}

int LLVMFuzzerTestOneInput(const uint8_t *text, size_t size)
{
    struct manifest plain;
    struct manifest edited;
    bool is_accepted = manifest_parse(&plain, (const char *)text, size);

    assert(is_accepted || strncmp(plain.error, "line ", strlen("line ")) == 0);
    assert(!is_accepted || (plain.rights.scheduling_class < CLASS_REAL_TIME &&
                            !(plain.rights.kernel & RIGHT_SUCCESSOR)));
    if (size == 0 || text[0] != (uint8_t)BYTE_ORDER_MARK[0]) {
        char *saved = malloc(sizeof BYTE_ORDER_MARK + (2 * size));
        assert(manifest_parse(&edited, saved, resave(text, size, saved)) == is_accepted);
        assert(memcmp(&plain.rights, &edited.rights, sizeof plain.rights) == 0);
        assert(plain.may_restart == edited.may_restart && strcmp(plain.error, edited.error) == 0);
        free(saved);
    }
    return 0;
}
