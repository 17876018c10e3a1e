#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    uint64_t ns;
} time_units[] = {
    {"ns", 1},     {"us", DC_US},         {"ms", DC_MS},           {"s", DC_SECOND},
    {"µs", DC_US}, {"m", 60 * DC_SECOND}, {"min", 60 * DC_SECOND}, {"h", 3600 * DC_SECOND},
};

bool dc_parse_count(const char *text, uint64_t *count)
{
    char *end;
    errno = 0;
    *count = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

bool dc_parse_real(const char *text, long double *value)
{
    char *end;
    *value = strtold(text, &end);
    return end != text && !*end && !text[strspn(text, "0123456789+-.eE")] && isfinite(*value);
}

int dc_parse_time(const char *text, uint64_t bare_unit, uint64_t *ns, struct dc_error *error)
{
    char *end;
    long double amount = strtold(text, &end);
    bool plain = end != text && text + strspn(text, "0123456789.") == end;
    end += strspn(end, " ");
    uint64_t unit = *end ? 0 : bare_unit;
    for (size_t i = 0; i < DC_LENGTH(time_units); i++)
        if (strcmp(end, time_units[i].name) == 0)
            unit = time_units[i].ns;
    amount = roundl(amount * unit);
    if (!plain || amount < 1 || amount > 1e18L) {
        dc_fail(error, DC_USAGE, "'%s' is not a length of time", text);
        return dc_remedy(error, "Give a number above 0 and its unit, such as 400us, 4ms or 2s.");
    }
    *ns = (uint64_t)amount;
    return 0;
}

static void cut_zeros(char *number)
{
    if (!strchr(number, '.'))
        return;
    char *end = number + strlen(number);
    while (end[-1] == '0')
        *--end = '\0';
    if (end[-1] == '.')
        end[-1] = '\0';
}

/* Decimals that show `digits` significant digits. */
static int decimals_for(long double size, int digits)
{
    return size > 0 ? DC_MAX(0, digits - 1 - (int)floorl(log10l(size))) : 0;
}

char *dc_count_text(struct dc_pool *pool, long double value)
{
    if (!isfinite(value))
        return dc_strdup(pool, "-");
    long double size = fabsl(value);
    char *digits = dc_format(pool, "%.*Lf", DC_MAX(1, decimals_for(size, 4)), size);
    cut_zeros(digits);
    size_t whole = strcspn(digits, ".");
    char *text = dc_alloc(pool, 2 * strlen(digits) + 2, 1), *end = text;
    if (value < 0)
        *end++ = '-';
    for (size_t i = 0; digits[i]; i++) {
        if (i && i < whole && (whole - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    dc_release(digits);
    return text;
}

char *dc_share_text(struct dc_pool *pool, double share, bool sign)
{
    if (!isfinite(share))
        return dc_strdup(pool, "-");
    double percent = fabs(share) * 100;
    if (percent == 0)
        return dc_strdup(pool, "0%");
    int decimals = DC_MAX(1, decimals_for(percent, 2));
    if (percent == 100)
        decimals = 0;
    else if (percent < 100)
        decimals = DC_MAX(decimals, DC_MIN(decimals_for(100 - percent, 1), 6));
    return dc_format(pool, "%s%.*f%%", share < 0 ? "-" : sign ? "+" : "", decimals, percent);
}

char *dc_time_text(struct dc_pool *pool, uint64_t ns)
{
    size_t unit = (ns >= DC_US) + (ns >= DC_MS) + (ns >= DC_SECOND);
    long double amount = (long double)ns / time_units[unit].ns;
    char *digits = dc_format(pool, "%.*Lf", decimals_for(amount, 3), amount);
    cut_zeros(digits);
    return dc_format(pool, "%s%s", digits, time_units[unit].name);
}

uint64_t dc_unit_ns(const char *unit)
{
    static const struct {
        const char *name;
        uint64_t ns;
    } units[] = {{"ns", 1},        {"nsec", 1},        {"us", DC_US},
                 {"usec", DC_US},  {"ms", DC_MS},      {"msec", DC_MS},
                 {"s", DC_SECOND}, {"sec", DC_SECOND}, {"seconds", DC_SECOND}};
    for (size_t i = 0; unit && i < DC_LENGTH(units); i++)
        if (strcmp(unit, units[i].name) == 0)
            return units[i].ns;
    return 0;
}
