/* From scan code set 1, on a US keyboard, to what a VT100 would send. It touches no hardware. */
#ifndef DRIVERS_CONSOLE_KEYBOARD_H
#define DRIVERS_CONSOLE_KEYBOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KEY_BYTES 4 /* the most that one key sends */

struct keyboard {
    unsigned held; /* a bit for each modifier key */
    bool has_caps_lock;
    bool is_extended; /* the last code was the prefix of an extended key */
};

/* Returns how many bytes the code sends. */
size_t keyboard_receive(struct keyboard *keyboard, uint8_t code, char bytes[KEY_BYTES]);

#endif
