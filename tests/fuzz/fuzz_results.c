#include "fuzz.h"
#include "record/result.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct dc_error error;
    summarize_and_free(read_bytes(dc_result_read, data, size, &error));
    return 0;
}
