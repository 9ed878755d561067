#include "servers/rm/update.h"
#include "servers/rm/mover.h"
#include <riffle/format.h>
#include <string.h>

static uint8_t *store;
static bool is_under_way;
static struct manifest manifest;
static uint32_t build_offset;
static uint32_t build_size;
static uint32_t build_checksum;
static char refusal[MOVE_REASON_SIZE];

void update_init(uint8_t *spare_store)
{
    store = spare_store;
}

static const char *refuse(const char *first, const char *second, const char *third)
{
    format_text(refusal, sizeof refusal, "%s%s%s", first, second, third);
    return refusal;
}

/* Everything is checked in the store, where the caller can't change it any more. */
static const char *take_file(const struct service *service, struct buffer file)
{
    const struct archive_header *archive = (const struct archive_header *)store;
    const char *name = service->status.name;

    if (file.size > RM_ARCHIVE_BYTES || buffer_read(file, 0, store, file.size) != 0) {
        return "the file is over 4 MiB, or can't be read";
    }
    const char *error = archive_check(archive, file.size, file.size);
    if (error != NULL) {
        return refuse("the file ", error, "");
    }
    const struct archive_entry *text = archive_find(archive, name, ARCHIVE_MANIFEST);
    const struct archive_entry *build = archive_find(archive, name, ARCHIVE_BUILD);
    if (text == NULL && build == NULL && archive->entry_count != 0) {
        return refuse("the file holds a component of another name, ",
                      archive_entries(archive)[0].name, "");
    }
    if (text == NULL || !archive_is_intact(text, archive_contents(archive, text))) {
        return "the file has no manifest, or a damaged one";
    }
    if (build == NULL || !archive_is_intact(build, archive_contents(archive, build))) {
        return "the file has no build, or a damaged one";
    }
    if (!manifest_parse(&manifest, archive_contents(archive, text), text->size)) {
        return refuse("its manifest, ", manifest.error, "");
    }
    build_offset = (uint32_t)build->offset;
    build_size = build->size;
    build_checksum = build->checksum;
    return NULL;
}

static void release_store(void)
{
    kernel_bulk_discard(store, RM_ARCHIVE_BYTES);
    is_under_way = false;
}

static int64_t answer_at_once(struct buffer answer, const char *reason)
{
    struct rm_move move = {0};

    format_text(move.reason, sizeof move.reason, "%s", reason);
    return buffer_write(answer, 0, &move, sizeof move);
}

int64_t update_request(struct service *service, bool verify, endpoint_t caller, struct buffer file,
                       struct buffer answer)
{
    if (is_under_way) {
        return -EBUSY;
    }
    /* Not even root may have the device's key. */
    if (service->rights.kernel & RIGHT_MEASURE) {
        return answer_at_once(answer, "it holds the device's key, which no other build may have");
    }
    const char *error = take_file(service, file);
    if (error != NULL) {
        release_store();
        return answer_at_once(answer, error);
    }
    int64_t result = mover_add_wish(&service->movable, (struct wish){.cause = RM_CAUSE_REQUEST,
                                                                     .caller = caller,
                                                                     .answer = answer.grant,
                                                                     .verify = verify,
                                                                     .is_update = true});
    is_under_way = true;
    if (result != REPLY_LATER) {
        release_store();
    }
    return result;
}

/* The calls, grants and devices that the component keeps were all allowed by its present rights. */
const char *update_begin(struct service *service)
{
    const char *key = manifest_difference(&service->rights, &manifest.rights);

    if (key != NULL) {
        return refuse("its manifest changes `", key,
                      "`, and only a fresh start gives other rights");
    }
    service->successor.file = store + build_offset;
    service->successor.file_size = build_size;
    return NULL;
}

void update_end(struct service *service, bool is_committed)
{
    if (is_committed) {
        uint8_t *old_store = service->store;

        service->store = store;
        store = old_store;
        service->may_restart = manifest.may_restart;
        service->status.build = build_checksum;
        component_log("updated %s", service->status.name);
    }
    release_store();
}
