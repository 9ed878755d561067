/* Boot options: KEY=VALUE words from the boot loader's command line, and then from fw_cfg. */
#include "kernel/arch/x86_64/features.h"
#include "kernel/boot/stub.h"
#include <riffle/words.h>

#define OPTIONS_SIZE 1024

static uint64_t replay_seed;

static _Noreturn void refuse_value(struct word key, struct word value, const char *choices)
{
    stub_refuse("the option %.*s can't be '%.*s': use %s", (int)key.length, key.text,
                (int)value.length, value.text, choices);
}

static bool parse_switch(struct word key, struct word value)
{
    if (!word_is(value, "on") && !word_is(value, "off")) {
        refuse_value(key, value, "on or off");
    }
    return word_is(value, "on");
}

static enum heap_mode parse_heap(struct word key, struct word value)
{
    if (word_is(value, "plain") || word_is(value, "pages")) {
        return word_is(value, "plain") ? HEAP_PLAIN : HEAP_PAGES;
    }
    if (!word_is(value, "bounds")) {
        refuse_value(key, value, "bounds, pages or plain");
    }
    if (!features_has_bounds()) {
        stub_refuse("heap=bounds needs the bounds-MMU, which this CPU lacks: use heap=pages, or "
                    "--machine riffle");
    }
    return HEAP_BOUNDS;
}

static void apply(struct word key, struct word value)
{
    struct boot_options *options = &boot.system.options;

    if (word_is(key, "rerand")) {
        if (!word_to_period(value, &options->rerand_period_ns)) {
            refuse_value(key, value, "off, or a period such as 1s or 100ms");
        }
    } else if (word_is(key, "lifetime")) {
        if (!word_to_period(value, &options->lifetime_ns)) {
            refuse_value(key, value, "off, or a time such as 1s or 100ms");
        }
    } else if (word_is(key, "kernel_lifetime")) {
        if (!word_to_period(value, &options->kernel_lifetime_ns) || word_is(value, "off")) {
            refuse_value(key, value, "a time such as 1s or 50ms");
        }
    } else if (word_is(key, "heap")) {
        options->heap = parse_heap(key, value);
    } else if (word_is(key, "isolation")) {
        options->isolation = parse_switch(key, value);
    } else if (word_is(key, "btbflush")) {
        options->btbflush = parse_switch(key, value);
    } else if (word_is(key, "ptrand")) {
        options->ptrand = parse_switch(key, value);
    } else if (word_is(key, "iommu")) {
        options->iommu = parse_switch(key, value);
    } else if (word_is(key, "xom")) {
        options->xom = parse_switch(key, value);
    } else if (word_is(key, "inspect")) {
        options->inspect = parse_switch(key, value);
    } else if (word_is(key, "seed")) {
        options->seeded = true;
        if (!word_to_number(value, &replay_seed)) {
            refuse_value(key, value, "a number");
        }
    } else {
        stub_refuse("unknown option '%.*s': the options are rerand, lifetime, kernel_lifetime, "
                    "heap, isolation, btbflush, ptrand, iommu, xom, inspect and seed",
                    (int)key.length, key.text);
    }
}

static void apply_all(struct word rest)
{
    struct word value;

    while (word_next(&rest, &value)) {
        struct word key = word_split(&value, '=');
        apply(key, value);
    }
}

uint64_t options_read(const char *command_line)
{
    static char passed[OPTIONS_SIZE];

    boot.system.options = (struct boot_options){
        .rerand_period_ns = NS_PER_SECOND,
        .lifetime_ns = NS_PER_SECOND,
        .heap = features_has_bounds() ? HEAP_BOUNDS : HEAP_PAGES,
        .isolation = true,
        .ptrand = true,
        .iommu = true,
        .xom = true,
    };
    if (firmware_read("opt/riffle/options", passed, sizeof passed - 1) >= sizeof passed) {
        stub_refuse("the options are longer than %u bytes", OPTIONS_SIZE - 1);
    }
    apply_all(word_of(command_line));
    apply_all(word_of(passed));
    if (boot.system.options.seeded && !boot.system.options.inspect) {
        stub_refuse("the option seed makes every layout predictable, so it needs inspect=on");
    }
    return replay_seed;
}
