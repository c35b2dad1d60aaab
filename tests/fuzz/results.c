/* A libFuzzer target: the input is a result file. */
#include "fuzz.h"
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    free(read_checked(ht_read_stream, data, size, NULL));
    return 0;
}
