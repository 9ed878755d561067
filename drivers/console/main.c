/*
 * The screen and the keyboard, as a character device for tty. The BIOS has left VGA in its 80 by 25
 * text mode, and the i8042 translating to scan code set 1. A write is always taken whole. Keys that
 * find the queue full are lost, as nothing can hold a typist back.
 */
#include "drivers/console/keyboard.h"
#include "drivers/console/screen.h"
#include "interfaces/protocols/character.h"
#include "lib/byte_queue.h"

#include <errno.h>
#include <riffle/component.h>

enum {
    ENDPOINT_CLIENT = ENDPOINT_TTY
};

DECLARE_HANDLERS(CHARACTER, const struct message *);
DEFINE_DISPATCH(CHARACTER, character);

#define VGA_TEXT      0xb8000
#define VGA_INDEX     0x3d4
#define VGA_DATA      0x3d5
#define CURSOR_HIGH   0x0e
#define CURSOR_LOW    0x0f
#define VGA_CELLS     (25 * SCREEN_COLUMNS)
#define CURSOR_HIDDEN VGA_CELLS /* just off the screen */

#define KEYBOARD_DATA     0x60
#define KEYBOARD_STATUS   0x64
#define KEYBOARD_IRQ      1
#define STATUS_HAS_BYTE   0x01
#define STATUS_FROM_MOUSE 0x20
#define STATUS_ABSENT     0xff

#define COPY_SIZE 1024U

static struct screen screen;
static struct keyboard keyboard;
static struct byte_queue input;
static volatile uint16_t *vga;

static void set_vga_register(uint8_t index, uint8_t value)
{
    kernel_port_write(VGA_INDEX, 1, index);
    kernel_port_write(VGA_DATA, 1, value);
}

static void draw(void)
{
    for (; screen.changed_rows != 0; screen.changed_rows &= screen.changed_rows - 1) {
        int row = __builtin_ctz(screen.changed_rows);
        for (int column = 0; column < SCREEN_COLUMNS; column++) {
            vga[row * SCREEN_COLUMNS + column] = screen.cells[row][column];
        }
    }
    int cursor =
        screen.hides_cursor ? CURSOR_HIDDEN : screen.pen.row * SCREEN_COLUMNS + screen.pen.column;
    set_vga_register(CURSOR_HIGH, (uint8_t)(cursor >> 8));
    set_vga_register(CURSOR_LOW, (uint8_t)cursor);
}

static void take_key(uint8_t code)
{
    char bytes[KEY_BYTES];
    size_t count = keyboard_receive(&keyboard, code, bytes);
    if (count <= byte_queue_room(&input)) {
        for (size_t index = 0; index < count; index++) {
            byte_queue_add(&input, (uint8_t)bytes[index]);
        }
    }
}

static void interrupt(uint32_t lines)
{
    (void)lines;
    /* The line is edge-triggered: unmask it first, and leave only once the chip is empty. */
    kernel_irq_enable(KEYBOARD_IRQ);
    int64_t status = kernel_port_read(KEYBOARD_STATUS, 1);
    while (status != STATUS_ABSENT && (status & STATUS_HAS_BYTE)) {
        uint8_t code = (uint8_t)kernel_port_read(KEYBOARD_DATA, 1);
        if (!(status & STATUS_FROM_MOUSE)) {
            take_key(code);
        }
        status = kernel_port_read(KEYBOARD_STATUS, 1);
    }
    if (byte_queue_count(&input) > 0) {
        ipc_notify(ENDPOINT_TTY);
    }
}

static void start(void)
{
    vga = component_map_device(VGA_TEXT, PAGE_BYTES);
    if (vga == NULL) {
        component_abort("cannot map the screen");
    }
    for (int index = 0; index < VGA_CELLS; index++) {
        vga[index] = 0;
    }
    screen_reset(&screen);
    draw();
    interrupt(0);
}

static int64_t write_output(struct buffer bytes)
{
    uint8_t text[COPY_SIZE];
    for (uint32_t done = 0; done < bytes.size; done += COPY_SIZE) {
        uint32_t size = bytes.size - done < COPY_SIZE ? bytes.size - done : COPY_SIZE;
        int error = buffer_read(bytes, done, text, size);
        if (error != 0) {
            return error;
        }
        for (uint32_t index = 0; index < size; index++) {
            screen_receive(&screen, text[index]);
        }
    }
    draw();
    return bytes.size;
}

int64_t serve_character_open(const struct message *)
{
    return 0;
}

int64_t serve_character_read(const struct message *, struct buffer bytes)
{
    return byte_queue_give(&input, bytes);
}

int64_t serve_character_write(const struct message *, struct buffer bytes)
{
    return write_output(bytes);
}

int64_t serve_character_poll(const struct message *)
{
    return (byte_queue_count(&input) > 0 ? CHARACTER_READABLE : 0) | CHARACTER_WRITABLE;
}

int64_t serve_character_drain(const struct message *)
{
    return 0;
}

static int64_t call(const struct message *request, struct payload *reply)
{
    return character_dispatch(request, request, reply);
}

const struct component component = {.start = start, .call = call, .interrupt = interrupt};
