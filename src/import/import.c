#include "import/import.h"

#include <errno.h>
#include <string.h>

#include "import/input.h"
#include "record/result.h"

static int read_input(struct dc_input *input, const char *name, struct dc_dataset *dataset,
                      struct dc_error *error)
{
    size_t length;
    const char *start = dc_input_peek(input, &length);
    if (!dc_result_recognise(start, length))
        return dc_fail(error, DC_USAGE, "%s: not a result file", name);
    FILE *stream = dc_input_stream(input);
    int result = dc_result_read(stream, name, dataset, error);
    fclose(stream);
    return result;
}

int dc_import_stream(FILE *file, const char *name, struct dc_dataset *dataset,
                     struct dc_error *error)
{
    struct dc_input *input = dc_input_open(file, error);
    if (!input)
        return dc_locate(error, "%s", name);
    int result = read_input(input, name, dataset, error);
    dc_input_close(input);
    return result;
}

int dc_import_file(const char *path, struct dc_dataset *dataset, struct dc_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        dc_fail(error, DC_USAGE, "cannot open %s: %s", path, strerror(errno));
        return dc_remedy(error, "Check the path, or give - for standard input.");
    }
    int result = dc_import_stream(file, path, dataset, error);
    fclose(file);
    return result;
}
