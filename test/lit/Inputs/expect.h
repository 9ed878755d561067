/* For placed programs, whose main returns `failures`. */
#include <stddef.h>

void show(const char *label, long value);

static int failures;

#define EXPECT(condition) ((condition) ? (void)0 : (void)(show("wrong at line 0x", __LINE__), failures++))

/* The same value, but the optimizer can't know that. */
#define HIDDEN(value) ({ __typeof__(value) volatile hidden = (value); hidden; })
