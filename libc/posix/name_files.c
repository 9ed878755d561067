#include "name_files.h"

#include <stdlib.h>
#include <string.h>

/* Of a line that is too long, only the whole words count. */
static void copy_words(char text[NAME_LINE_SIZE], const char *line)
{
    size_t length = strcspn(line, "#");
    if (length >= NAME_LINE_SIZE) {
        length = NAME_LINE_SIZE - 1;
        while (length > 0 && !strchr(NAME_BLANKS, line[length])) {
            length--;
        }
    }
    strlcpy(text, line, length + 1);
}

bool __next_name_record(struct edited_file *file, struct name_record *record, size_t number_word)
{
    for (const char *line; (line = __edited_next(file)) != NULL;) {
        copy_words(record->text, line);
        record->number = NULL;
        char *rest = NULL;
        size_t count = 0;
        for (char *word = strtok_r(record->text, NAME_BLANKS, &rest); word && count < NAMES_A_LINE;
             word = strtok_r(NULL, NAME_BLANKS, &rest)) {
            if (!record->number && count == number_word) {
                record->number = word;
            } else {
                record->names[count++] = word;
            }
        }
        record->names[count] = NULL;
        if (record->number && count > 0) {
            return true;
        }
        __edited_report(file, "it needs both a name and a number");
    }
    return false;
}

bool __record_has_name(const struct name_record *record, const char *name,
                       int (*compare)(const char *, const char *))
{
    char *const *candidate = record->names;
    while (*candidate && compare(*candidate, name) != 0) {
        candidate++;
    }
    return *candidate != NULL;
}

void __rewind_names(struct edited_file *file)
{
    __edited_close(file);
    free(file->line);
    *file = (struct edited_file){.path = file->path};
}

void *__room_take(struct name_room *room, size_t size, size_t alignment)
{
    size_t gap = -(uintptr_t)room->next % alignment;
    room->has_run_out |= gap + size > room->left;
    if (room->has_run_out) {
        return NULL;
    }
    void *taken = room->next + gap;
    room->next += gap + size;
    room->left -= gap + size;
    return taken;
}

char *__room_copy_text(struct name_room *room, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = __room_take(room, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

char **__room_copy_names(struct name_room *room, const struct name_record *record)
{
    size_t count = 0;
    while (record->names[count]) {
        count++;
    }
    char **copies = (char **)__room_take(room, (count + 1) * sizeof(char *), _Alignof(char *));
    for (size_t i = 0; copies && i <= count; i++) {
        copies[i] = i < count ? __room_copy_text(room, record->names[i]) : NULL;
    }
    return room->has_run_out ? NULL : copies;
}
