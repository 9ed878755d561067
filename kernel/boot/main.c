#include "kernel/arch/x86_64/machine.h"
#include "kernel/boot/stub.h"
#include <riffle/format.h>

#define REASON_SIZE 256

struct boot_info boot;
struct random stub_random;

void stub_refuse(const char *format, ...)
{
    char line[REASON_SIZE] = "boot: ";
    size_t length = sizeof "boot: " - 1;
    va_list arguments;

    va_start(arguments, format);
    length += format_text_list(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    line[length] = '\n';
    machine_log(line, length + 1);
    machine_fail(MACHINE_BOOT_REFUSED);
}

_Noreturn void stub_main(const void *record);

void stub_main(const void *record)
{
    static struct multiboot multiboot;

    machine_log_init();
    multiboot_read(record, &multiboot);
    seed_gather(options_read(multiboot.command_line));
    acpi_read(multiboot.acpi_pointer);
    memory_init(&multiboot);
    tables_init();
    struct workspace *workspace = images_place(multiboot.archive);
    tables_map_memory(workspace);
    random_fill(&stub_random, boot.seed, sizeof boot.seed);
    boot.has_memory_key = firmware_read("opt/riffle/memory-key", boot.memory_key,
                                        sizeof boot.memory_key) == sizeof boot.memory_key;
    boot.system.boot_time_ns = firmware_time_ns();
    stub_enter_kernel((uint64_t)boot.direct_map + (uint64_t)&boot, boot.root.address,
                      boot.stack_top, workspace->banks[0].entry);
}
