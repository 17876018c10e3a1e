#include "import/digits.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "base/text.h"

enum { MAX_DIGITS = 38 }; /* as many as fit 128 bits */

/* Sets the value from the digits in `length` bytes, of which the last `decimals` are a fraction. */
static bool evaluate(const char *text, struct dc_digits *number)
{
    unsigned __int128 digits = 0, divisor = 1;
    size_t count = 0;
    for (size_t i = 0; i < number->length; i++)
        if (dc_is_digit(text[i])) {
            digits = digits * 10 + (unsigned)(text[i] - '0');
            count++;
        }
    if (!count || count > MAX_DIGITS)
        return false;
    for (size_t i = 0; i < number->decimals; i++)
        divisor *= 10;
    if (digits > UINT64_MAX && digits % divisor == 0) {
        digits /= divisor;
        divisor = 1;
    }
    if (digits <= UINT64_MAX && divisor <= UINT64_MAX)
        number->value = (long double)(uint64_t)digits / (long double)(uint64_t)divisor;
    else
        number->value = (long double)digits / (long double)divisor;
    return true;
}

bool dc_scan_plain(const char *text, struct dc_digits *number)
{
    size_t whole = dc_count_digits(text);
    *number = (struct dc_digits){.length = whole};
    if (whole && (text[whole] == '.' || text[whole] == ','))
        number->decimals = dc_count_digits(text + whole + 1);
    if (number->decimals)
        number->length += 1 + number->decimals;
    return evaluate(text, number);
}

/* A mark and the digits after it. */
struct digit_group {
    const char *mark;
    size_t mark_length, digits;
};

/* A mark is one character: ASCII punctuation, a UTF-8 sequence, or a byte of another encoding. */
static size_t mark_length(const char *text)
{
    unsigned char lead = (unsigned char)*text;
    if (lead < 0x80)
        return lead && strchr(".,' ", lead);
    size_t length = 1;
    while (lead >= 0xc0 && ((unsigned char)text[length] & 0xc0) == 0x80)
        length++;
    return length;
}

/* No digits if the number ends here. */
static struct digit_group group_at(const char *text)
{
    struct digit_group group = {.mark = text, .mark_length = mark_length(text)};
    if (group.mark_length)
        group.digits = dc_count_digits(text + group.mark_length);
    if (*text == ' ' && (group.digits != 3 || isalpha((unsigned char)text[4])))
        group.digits = 0;
    return group;
}

static bool same_mark(const struct digit_group *a, const struct digit_group *b)
{
    return a->mark_length == b->mark_length && memcmp(a->mark, b->mark, a->mark_length) == 0;
}

static bool may_be_decimal(const struct digit_group *group)
{
    return *group->mark == '.' || *group->mark == ',' || dc_starts_with(group->mark, "\u066b");
}

/* Groups have three digits, or two before the last in India, or four in Taiwan. */
static bool starts_groups(const char *text, size_t lead, const struct digit_group *first)
{
    if (*text == '0')
        return false;
    if (first->digits == 2) {
        struct digit_group second = group_at(first->mark + first->mark_length + first->digits);
        return lead <= 2 && second.digits && same_mark(first, &second);
    }
    return lead <= first->digits &&
           (first->digits == 3 || (first->digits == 4 && *first->mark == ','));
}

bool dc_scan_grouped(const char *text, struct dc_digits *number)
{
    size_t lead = dc_count_digits(text);
    if (!lead)
        return false;
    const struct digit_group first = group_at(text + lead);
    *number = (struct dc_digits){.length = lead, .grouped = starts_groups(text, lead, &first)};
    struct digit_group next = first;
    size_t last_digits = 3;
    while (number->grouped && next.digits && same_mark(&first, &next)) {
        if (next.digits != first.digits && !(first.digits == 2 && next.digits == 3))
            return false;
        last_digits = next.digits;
        number->length += next.mark_length + next.digits;
        next = group_at(text + number->length);
    }
    if (next.digits && may_be_decimal(&next)) {
        number->decimals = next.digits;
        number->length += next.mark_length + next.digits;
        next = group_at(text + number->length);
    }
    return last_digits != 2 && !next.digits && evaluate(text, number);
}
