/* The keypad always types digits, and the function keys nothing. */
#include "drivers/console/keyboard.h"

#define EXTENDED_PREFIX 0xe0
#define RELEASED        0x80
#define EXTENDED        0x100 /* added here, to the code that follows the prefix */
#define CONTROL_MASK    0x1f
#define CASE_BIT        0x20

enum key {
    KEY_ENTER = 0x1c,
    KEY_CONTROL = 0x1d,
    KEY_LEFT_SHIFT = 0x2a,
    KEY_SLASH = 0x35,
    KEY_RIGHT_SHIFT = 0x36,
    KEY_ALT = 0x38,
    KEY_CAPS_LOCK = 0x3a,
    KEY_FIRST_OF_KEYPAD = 0x47,
};

enum modifier {
    SHIFT = 0x03,
    CONTROL = 0x0c,
    ALT = 0x30,
};

/* In the order of enum modifier's bits. */
static const unsigned modifier_keys[] = {
    KEY_LEFT_SHIFT,         KEY_RIGHT_SHIFT, KEY_CONTROL,
    EXTENDED | KEY_CONTROL, KEY_ALT,         EXTENDED | KEY_ALT,
};

static const char plain[] =
    "\0\0331234567890-=\177\tqwertyuiop[]\r\0asdfghjkl;'`\0\\zxcvbnm,./\0*\0 ";
static const char shifted[] =
    "\0\033!@#$%^&*()_+\177\tQWERTYUIOP{}\r\0ASDFGHJKL:\"~\0|ZXCVBNM<>?\0*\0 ";
static const char keypad[] = "789-456+1230.";
_Static_assert(sizeof plain == sizeof shifted, "each has every key");

/* The extended keys that have the keypad's codes: what follows ESC [. */
static const char movements[][3] = {"H", "A", "5~", "",   "D",  "",  "C",
                                    "",  "F", "B",  "6~", "2~", "3~"};

static void track_modifiers(struct keyboard *keyboard, unsigned key, bool is_pressed)
{
    for (unsigned index = 0; index < sizeof modifier_keys / sizeof *modifier_keys; index++) {
        if (key == modifier_keys[index]) {
            keyboard->held =
                is_pressed ? keyboard->held | 1U << index : keyboard->held & ~(1U << index);
        }
    }
    if (key == KEY_CAPS_LOCK && is_pressed) {
        keyboard->has_caps_lock = !keyboard->has_caps_lock;
    }
}

static char character_of(const struct keyboard *keyboard, unsigned key)
{
    if (key == (EXTENDED | KEY_ENTER) || key == (EXTENDED | KEY_SLASH)) {
        return plain[key - EXTENDED];
    }
    if (key - KEY_FIRST_OF_KEYPAD < sizeof keypad) {
        return keypad[key - KEY_FIRST_OF_KEYPAD];
    }
    if (key >= sizeof plain) {
        return '\0';
    }
    char character = (keyboard->held & SHIFT ? shifted : plain)[key];
    if (keyboard->has_caps_lock && plain[key] >= 'a' && plain[key] <= 'z') {
        character ^= CASE_BIT;
    }
    if ((keyboard->held & CONTROL) && character > '@') {
        character &= CONTROL_MASK;
    }
    return character;
}

size_t keyboard_receive(struct keyboard *keyboard, uint8_t code, char bytes[KEY_BYTES])
{
    unsigned key = (code & ~RELEASED) | (keyboard->is_extended ? EXTENDED : 0);
    keyboard->is_extended = code == EXTENDED_PREFIX;
    track_modifiers(keyboard, key, !(code & RELEASED));
    if (code & RELEASED) {
        return 0;
    }
    size_t count = 0;
    unsigned movement = key - (EXTENDED | KEY_FIRST_OF_KEYPAD);
    if (movement < sizeof movements / sizeof *movements && movements[movement][0] != '\0') {
        bytes[count++] = '\033';
        bytes[count++] = '[';
        for (const char *rest = movements[movement]; *rest != '\0'; rest++) {
            bytes[count++] = *rest;
        }
        return count;
    }
    char character = character_of(keyboard, key);
    if (character != '\0' && (keyboard->held & ALT)) {
        bytes[count++] = '\033';
    }
    if (character != '\0') {
        bytes[count++] = character;
    }
    return count;
}
