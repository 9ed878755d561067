#include <riffle/endpoints.h>
#include <riffle/loader.h>
#include <riffle/words.h>

/* These have other numbers on the host. */
#undef EDEADLK
#undef ENOSYS
#undef EOWNERDEAD
#include "interfaces/version.h"
#include "test/check.h"

static struct manifest parse(const char *text, bool should_pass)
{
    struct manifest manifest;
    size_t size = strlen(text);
    /* NOLINTNEXTLINE(bugprone-not-null-terminated-result): so that ASan sees a read past the end */
    char *exact = memcpy(malloc(size), text, size);

    CHECK_EQUAL(manifest_parse(&manifest, exact, size), should_pass);
    free(exact);
    return manifest;
}

TEST(a_manifest_grants_what_it_lists_and_no_more)
{
    struct manifest manifest = parse("priority driver\ncalls vm pci\nkernel dma\nirqs 4\nbulk 2M\n"
                                     "ports 0x3f8-0x3ff 96\npci-devices 1af4:1042\nrestart",
                                     true);
    struct rights expected = {.scheduling_class = CLASS_URGENT,
                              .callees = 1 << ENDPOINT_VM | 1 << ENDPOINT_PCI,
                              .kernel = RIGHT_COMPONENT | RIGHT_DMA,
                              .irqs = 1 << 4,
                              .bulk_bytes = 2 << 20,
                              .ports = {{0x3f8, 8}, {96, 1}},
                              .pci_devices = {0x1af41042}};

    CHECK(memcmp(&manifest.rights, &expected, sizeof expected) == 0);
    CHECK(manifest.may_restart);
}

TEST(an_editor_s_habits_change_nothing)
{
    struct manifest plain = parse("public\ncalls vm vfs\n", true);
    struct manifest edited =
        parse("\xef\xbb\xbf public \r\n\r\n# note\r\n\tcalls\tvm  vfs# why", true);

    CHECK(memcmp(&plain.rights, &edited.rights, sizeof plain.rights) == 0);
    edited = parse("# note\rpublic\r\rcalls vm vfs\r", true);
    CHECK(memcmp(&plain.rights, &edited.rights, sizeof plain.rights) == 0);
    CHECK_STRING(parse("\r\n\r\rcalls\r\n", false).error,
                 "line 4: 'calls' is not followed by a value");
    CHECK(!manifest_parse(&edited, "#\0\n\0", 4) && strstr(edited.error, "line 1: it has a NUL"));
}

TEST(a_mistake_is_reported_with_its_line)
{
    static const char *const lines[] = {"cals vm",
                                        "calls nosuch",
                                        "calls",
                                        "public yes",
                                        "ports 9-3",
                                        "irqs 16",
                                        "ports 0x10000",
                                        "bulk 1T",
                                        "pci-devices 1af4",
                                        "bulk 99999999999999999999",
                                        "kernel x",
                                        "priority low",
                                        "ports 1 2 3 4 5 6 7 8 9"};
    char text[64];

    for (size_t i = 0; i < sizeof lines / sizeof lines[0]; i++) {
        snprintf(text, sizeof text, "restart\n%s", lines[i]);
        CHECK(strncmp(parse(text, false).error, "line 2: '", 9) == 0);
    }
}

TEST(periods_need_a_unit)
{
    uint64_t ns;

    CHECK(word_to_period(word_of("100ms"), &ns) && ns == 100000000);
    CHECK(word_to_period(word_of("off"), &ns) && ns == 0);
    CHECK(!word_to_period(word_of("100"), &ns));
    CHECK(!word_to_period(word_of("0s"), &ns));
    CHECK(!word_to_period(word_of("s"), &ns));
    CHECK(!word_to_period(word_of("99999999999s"), &ns));
}

TEST(an_archive_is_checked_before_it_is_believed)
{
    struct {
        struct archive_header header;
        struct archive_entry entry;
    } archive = {{ARCHIVE_MAGIC, INTERFACE_VERSION, 1},
                 {"vfs", ARCHIVE_BUILD, 0, ARCHIVE_ALIGNMENT, 9, 0x11e60398}};
    const uint64_t size = ARCHIVE_ALIGNMENT + 9;

    CHECK(archive_check(&archive.header, sizeof archive, size) == NULL);
    CHECK(archive_find(&archive.header, "vfs", ARCHIVE_BUILD) == &archive.entry);
    CHECK(archive_is_intact(&archive.entry, "Wikipedia"));
    CHECK(!archive_is_intact(&archive.entry, "Wikipedie"));
    CHECK(archive_check(&archive.header, sizeof archive, size - 1) != NULL);
    CHECK(archive_check(&archive.header, sizeof archive - 1, size) != NULL);
    archive.header.interface_version++;
    CHECK_STRING(archive_check(&archive.header, sizeof archive, size),
                 "is not built for this release: rebuild it");
}
