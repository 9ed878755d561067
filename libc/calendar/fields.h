/* What each conversion of strftime stands for, before its flags and width are applied. */
#ifndef CALENDAR_FIELDS_H
#define CALENDAR_FIELDS_H

#include <stdbool.h>
#include <time.h>

struct number_field {
    long value;
    int digits;
    char padding;
};

/* Each fails if the conversion is of another kind. */
bool __number_field(int conversion, const struct tm *date, struct number_field *field);
const char *__text_field(int conversion, const struct tm *date);

#endif
