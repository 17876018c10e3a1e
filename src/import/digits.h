/* Numbers as any locale prints them, read without knowing the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct dc_digits {
    long double value; /* exact for any 64-bit count */
    size_t length;     /* of the text that it took */
    size_t decimals;
    bool grouped;
};

static inline bool dc_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline size_t dc_count_digits(const char *text)
{
    size_t count = 0;
    while (dc_is_digit(text[count]))
        count++;
    return count;
}

/* The digits at the start of the text, with one decimal point or comma: "12", "12.5", "12,500". */
bool dc_scan_plain(const char *text, struct dc_digits *number);

/*
 * The same with groups: "1,234.56", "1.234,56", "1 234", "1'234", "12,34,567". A lone mark before
 * three digits is taken to group them, so this suits only text that never has three decimals.
 */
bool dc_scan_grouped(const char *text, struct dc_digits *number);
