#include "servers/rm/startup.h"
#include "servers/rm/instance.h"
#include "servers/rm/system_image.h"
#include <riffle/format.h>
#include <string.h>

#define MANIFEST_BYTES 0x1000
#define HEADER_BYTES   0x1000
#define ANSWER_SIZE    160

/* `whole` is as for system_image_fetch. Returns false, with the manifest's error set. */
static bool read_manifest(const struct archive_header *whole, const struct archive_entry *entry,
                          struct manifest *manifest)
{
    char text[MANIFEST_BYTES];

    if (entry->size > sizeof text || !system_image_fetch(whole, entry, text)) {
        format_text(manifest->error, sizeof manifest->error, "is damaged, or over 4 KiB");
        return false;
    }
    return manifest_parse(manifest, text, entry->size);
}

static void use_build(struct service *service, const struct archive_entry *build, const void *file)
{
    service->instance = (struct instance){.file = file, .file_size = build->size};
    service->status.build = build->checksum;
}

static void adopt_self(struct service *service)
{
    struct process_info self;

    kernel_process_info(ENDPOINT_NONE, &self);
    memcpy(service->instance.seed, component_boot_handover()->seed, sizeof service->instance.seed);
    service->instance.space = self.space;
    service->endpoint = ENDPOINT_RM;
    service->status.state = RM_RUNNING;
    const char *error = instance_hide(&service->instance);
    if (error != NULL) {
        component_abort("%s", error);
    }
}

static void start_own(const struct archive_header *archive, const struct archive_header *whole,
                      const struct archive_entry *entry)
{
    struct manifest manifest;

    if (!read_manifest(whole, entry, &manifest)) {
        component_abort("the manifest of %s %s", entry->name, manifest.error);
    }
    struct service *service = service_define(entry->name, &manifest);
    if (service == NULL) {
        component_abort("no room for %s", entry->name);
    }
    const struct archive_entry *build = archive_find(archive, entry->name, ARCHIVE_BUILD);
    if (build == NULL || build->size > RM_ARCHIVE_BYTES ||
        !system_image_fetch(whole, build, service->store)) {
        component_abort("the build of %s is missing or damaged: build the images again",
                        entry->name);
    }
    use_build(service, build, service->store);
    if (strcmp(entry->name, "rm") == 0) {
        adopt_self(service);
        return;
    }
    const char *error = service_launch(service);
    if (error != NULL) {
        component_abort("%s can't start: %s", entry->name, error);
    }
}

static void start_all(const struct archive_header *archive, const struct archive_header *whole)
{
    for (uint32_t i = 0; i < archive->entry_count; i++) {
        const struct archive_entry *entry = &archive_entries(archive)[i];
        if (entry->kind == ARCHIVE_MANIFEST && service_named(entry->name) == NULL) {
            start_own(archive, whole, entry);
        }
    }
}

void startup_boot(void)
{
    const struct boot_handover *handover = component_boot_handover();
    const struct archive_header *core = (const struct archive_header *)handover->archive;
    const char *error;

    movable_add_kernel(archive_find(core, RM_KERNEL_NAME, ARCHIVE_BUILD)->checksum);
    start_all(core, core);
    const struct archive_header *system = system_image_open(&error);
    if (system == NULL) {
        component_abort("the system image, which must be the first virtio disk, %s", error);
    }
    start_all(system, NULL);
}

static int64_t answer(struct buffer room, int64_t result, const char *first, const char *second)
{
    char text[ANSWER_SIZE];
    size_t length = format_text(text, sizeof text, "%s%s", first, second);

    (void)buffer_write(room, 0, text, length + 1);
    return result;
}

/* Reads and checks the entries and the manifest, without touching any service's store. */
static int64_t examine(struct buffer file, struct buffer room, char name[COMPONENT_NAME_SIZE],
                       struct manifest *manifest)
{
    _Alignas(struct archive_entry) char bytes[HEADER_BYTES];
    const struct archive_header *archive = (const struct archive_header *)bytes;
    size_t readable = file.size < sizeof bytes ? file.size : sizeof bytes;

    if (file.size > RM_ARCHIVE_BYTES || buffer_read(file, 0, bytes, readable) != 0) {
        return answer(room, -EINVAL, "it is over 4 MiB, or can't be read", "");
    }
    const char *error = archive_check(archive, readable, file.size);
    if (error != NULL) {
        return answer(room, -ENOEXEC, "it ", error);
    }
    struct archive_entry entry = archive_entries(archive)[0];
    if (archive->entry_count == 0 || entry.kind != ARCHIVE_MANIFEST || entry.name[0] == '\0' ||
        entry.size > sizeof bytes || buffer_read(file, entry.offset, bytes, entry.size) != 0 ||
        !archive_is_intact(&entry, bytes)) {
        return answer(room, -ENOEXEC, "it has no manifest, or a damaged one", "");
    }
    if (!manifest_parse(manifest, bytes, entry.size)) {
        return answer(room, -ENOEXEC, "its manifest, ", manifest->error);
    }
    /* Not even root may have the device's key. */
    if (manifest->rights.kernel & RIGHT_MEASURE) {
        return answer(room, -ENOEXEC, "only the system's own components may have `kernel measure`",
                      "");
    }
    memcpy(name, entry.name, COMPONENT_NAME_SIZE);
    return 0;
}

static const char *take_build(struct service *service, struct buffer file)
{
    const struct archive_header *archive = (const struct archive_header *)service->store;

    service->instance = (struct instance){0};
    /* The caller could have changed it since it was examined. */
    if (buffer_read(file, 0, service->store, file.size) != 0 ||
        archive_check(archive, file.size, file.size) != NULL) {
        return "it changed while it was read";
    }
    const struct archive_entry *build = archive_find(archive, service->status.name, ARCHIVE_BUILD);
    if (build == NULL || !archive_is_intact(build, archive_contents(archive, build))) {
        return "it has no build, or a damaged one";
    }
    use_build(service, build, archive_contents(archive, build));
    return NULL;
}

int64_t startup_install(struct buffer file, struct buffer room)
{
    char name[COMPONENT_NAME_SIZE];
    struct manifest manifest;
    int64_t result = examine(file, room, name, &manifest);

    if (result != 0) {
        return result;
    }
    if (strcmp(name, RM_KERNEL_NAME) == 0) {
        return answer(room, -EEXIST, "no component may be named ", name);
    }
    struct service *service = service_named(name);
    if (service != NULL && (!service->is_installed || service->status.state != RM_STOPPED)) {
        return answer(room, -EEXIST, "there is already a component named ", name);
    }
    service = service_define(name, &manifest);
    if (service == NULL) {
        return answer(room, -ENOSPC, "there is no room for another component", "");
    }
    service->is_installed = true;
    const char *error = take_build(service, file);
    if (error == NULL) {
        error = service_launch(service);
    }
    return error != NULL ? answer(room, -ENOEXEC, error, "") : answer(room, 0, name, "");
}
