#include "base/error.h"

#include <stdio.h>
#include <string.h>

void dc_error_set(struct dc_error *error, int fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->cause, sizeof(error->cause), format, arguments);
    va_end(arguments);
    error->fault = fault;
    error->remedy[0] = '\0';
}

void dc_error_advise(struct dc_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->remedy, sizeof(error->remedy), format, arguments);
    va_end(arguments);
}

void dc_error_locate(struct dc_error *error, const char *format, ...)
{
    char where[sizeof(error->cause) / 2], cause[sizeof(error->cause)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(where, sizeof(where), format, arguments);
    va_end(arguments);
    memcpy(cause, error->cause, sizeof(cause));
    int room = (int)(sizeof(cause) - strlen(where) - sizeof(": "));
    if (snprintf(error->cause, sizeof(error->cause), "%s: %.*s", where, room, cause) < 0)
        memcpy(error->cause, cause, sizeof(cause));
}
