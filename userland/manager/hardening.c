/* Which defences are active on this machine. It prints no address. */
#include "userland/manager/layouts.h"
#include <riffle/entropy.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VALUE_SIZE 64

static const char usage[] = "Usage: hardening [--json]\n"
                            "Says which defences are active, and with how many bits of entropy.\n";

static bool as_json;
static const char *separator = "{";

static void print_row(const char *key, const char *json, const char *text, const char *meaning)
{
    if (as_json) {
        printf("%s\n  \"%s\": %s", separator, key, json);
        separator = ",";
    } else {
        printf("%-18s %-9s %s\n", key, text, meaning);
    }
}

static void print_switch(const char *key, bool is_on, const char *meaning)
{
    print_row(key, is_on ? "true" : "false", is_on ? "on" : "off", meaning);
}

static void print_number(const char *key, uint64_t number, const char *meaning)
{
    char text[VALUE_SIZE];

    snprintf(text, sizeof text, "%lu", number);
    print_row(key, text, text, meaning);
}

static void print_word(const char *key, const char *word, const char *meaning)
{
    char json[VALUE_SIZE + 2];

    snprintf(json, sizeof json, "\"%s\"", word);
    print_row(key, json, word, meaning);
}

static void print_heap(enum heap_mode mode)
{
    static const char *const modes[][2] = {
        [HEAP_PLAIN] = {"plain", "a conventional allocator: nothing is caught"},
        [HEAP_PAGES] = {"pages", "addresses are never reused; checks are by the page"},
        [HEAP_BOUNDS] = {"bounds", "addresses are never reused; the MMU checks each byte"},
    };

    print_word("heap", modes[mode][0], modes[mode][1]);
}

static void print_entropy(const struct system_info *system)
{
    static const char *const names[] = {"rdseed", "rdrand", "host", "virtio-rng", "timing"};
    char sources[VALUE_SIZE] = "";

    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        if (system->entropy_sources & 1U << i) {
            strlcat(sources, sources[0] != '\0' ? "," : "", sizeof sources);
            strlcat(sources, names[i], sizeof sources);
        }
    }
    print_word("entropy_sources", system->options.seeded ? "seed" : sources, "");
    print_switch("entropy_good", system->entropy_sources & ENTROPY_GOOD_AT_BOOT,
                 "a good source seeded the boot; if not, no bit above counts");
}

static void print_worst_age(void)
{
    const char *meaning = "the longest that a layout works for others before it moves";
    struct layouts layouts = layouts_take();
    const struct layout *worst = layouts.each;

    for (size_t i = 1; i < layouts.count; i++) {
        worst = layouts.each[i].worst_age_ns > worst->worst_age_ns ? &layouts.each[i] : worst;
    }
    if (worst->worst_age_ns == RM_AGE_UNBOUNDED) {
        print_row("worst_age_ms", "null", "no limit", meaning);
    } else {
        print_number("worst_age_ms", (worst->worst_age_ns + NS_PER_MS - 1) / NS_PER_MS, meaning);
    }
    if (as_json) {
        printf(",\n  \"worst_age_of\": ");
        print_json_string(worst->name);
    } else {
        print_row("worst_age_of", "", worst->name, "whose that is");
    }
    free(layouts.each);
}

static void print_schedule(const struct boot_options *options)
{
    uint64_t period_ns = (uint64_t)ask_rm_get_period(ENDPOINT_RM);

    print_number("rerand_period_ms", period_ns / NS_PER_MS,
                 "between one component's move and the next; 0 is off");
    print_number("lifetime_ms", period_ns != RM_PERIOD_OFF ? options->lifetime_ns / NS_PER_MS : 0,
                 "a layout that has worked for others moves within this; 0 is off");
    print_worst_age();
}

static const char *iommu_meaning(const struct system_info *system)
{
    if (system->has_iommu) {
        return "a device reaches only its driver's DMA memory";
    }
    return system->options.iommu
               ? "this machine has no usable one: drivers that use DMA are trusted"
               : "drivers that use DMA are trusted";
}

static void print_xom(const struct system_info *system, const char *key, enum cpu_feature feature,
                      const char *meaning)
{
    bool is_on = system->cpu_features & feature;

    if (!is_on) {
        meaning = system->options.xom ? "this CPU lacks the protection keys: code can be read"
                                      : "code can be read";
    }
    print_switch(key, is_on, meaning);
}

static void print_defences(const struct system_info *system)
{
    const struct boot_options *options = &system->options;

    print_schedule(options);
    print_number("component_bits", 63 - __builtin_clzl((IMAGE_END - IMAGE_START) / PAGE_BYTES),
                 "entropy of a component's or program's base");
    print_heap(options->heap);
    print_switch("buffer_bounds", system->cpu_features & CPU_BOUNDS,
                 "the MMU checks each byte of locals and globals that were built for it");
    print_number("kernel_bits", system->kernel_base_bits, "entropy of the kernel's base");
    print_switch("isolation", options->isolation, "user mode's page tables lack the kernel");
    print_number("entry_bits", system->entry_slot_bits,
                 "entropy of the entry code among its dummies");
    print_switch("btbflush", options->btbflush, "the branch predictor is flushed on kernel entry");
    print_switch("ptrand", options->ptrand, "page tables are mapped only in a hidden region");
    print_number("ptrand_bits", system->table_region_bits, "entropy of that region");
    print_number("page_tables", system->table_frames, "page tables now, each a chance for a guess");
    print_number("page_table_limit", system->table_limit, "and at most");
    print_switch("smep", system->cpu_features & CPU_SMEP, "the kernel can't run user pages");
    print_switch("smap", system->cpu_features & CPU_SMAP, "nor touch them");
    print_switch("umip", system->cpu_features & CPU_UMIP, "user mode can't ask where the IDT is");
    print_switch("pcid", system->cpu_features & CPU_PCID, "the TLB survives a change of tables");
    print_switch("iommu", system->has_iommu, iommu_meaning(system));
    print_xom(system, "xom", CPU_PKU, "components and --asr programs can't read their code");
    print_xom(system, "kernel_xom", CPU_PKS, "the kernel can't read its own");
    print_switch("inspect", options->inspect, "root can read layouts and inject faults");
    print_entropy(system);
}

int main(int count, char **arguments)
{
    struct system_info system;

    (void)count;
    offer_help(arguments + 1, usage);
    as_json = take_flag(arguments + 1, "--json");
    expect_end(arguments + 1);
    kernel_system_info(&system);
    print_defences(&system);
    if (as_json) {
        puts("\n}");
    }
    return finish_output(EXIT_SUCCESS);
}
