/*
 * Random cases for the C library. Each prints one line, "input => outcome", which is the same on
 * any system that gives the same answers: test_differential.py compares Riffle's with glibc's. An
 * input comes from integer arithmetic alone, so no fault of the library's can change the next.
 */
#ifndef DIFFERENTIAL_CASES_H
#define DIFFERENTIAL_CASES_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define ONE_OF(...)                                                                                \
    ((const char *const[]){                                                                        \
        __VA_ARGS__})[below(sizeof(const char *[]){__VA_ARGS__} / sizeof(char *))]

#define TEXT_SIZE 1024

/* Where glibc's float or double may be off by several units, its long double is rounded instead. */
#ifdef __riffle__
#define IS_REFERENCE false
#else
#define IS_REFERENCE true
#endif

enum precision {
    FLOAT,
    DOUBLE,
    LONG_DOUBLE,
    PRECISIONS
};

uint64_t any_word(void);
size_t below(size_t limit);
long between(long least, long most);
bool one_in(size_t chances);
char letter_of(const char *letters);

/* Of any size, or near a power of two. */
uint64_t any_integer(void);
/* Special, small, whole, near one, or from anywhere in the type's range. */
long double any_real(enum precision precision);
wchar_t any_character(void);

static inline long double rounded(long double value, enum precision precision)
{
    return precision == FLOAT ? (float)value : precision == DOUBLE ? (double)value : value;
}

__attribute__((format(printf, 2, 3))) void append(char text[TEXT_SIZE], const char *format, ...);
void append_letters(char text[TEXT_SIZE], const char *letters, size_t count);
/* On the heap, so that a read past the end is caught. Each lasts until the next but seven. */
const char *exact(const char *text);
const wchar_t *widened(const char *utf8);

/* Each puts a space first. */
void show_real(long double value);
/* With the precision, since glibc may round a subnormal number twice. */
void show_parsed(long double value, enum precision precision);
void show_bytes(const char *bytes, size_t size);
void show_text(const char *text);
void show_wide(const wchar_t *text, size_t length);
void show_error(int error);

/* A number as strtod takes it. One that is not `whole` may break off, or be none. */
void append_real_number(char text[TEXT_SIZE], enum precision precision, bool is_whole);

void real_case(void);
void complex_case(void);
void number_case(void);
void print_case(void);
void scan_case(void);
void calendar_case(void);
void date_text_case(void);
void random_case(void);
void wide_case(void);
void stream_case(void);

#endif
