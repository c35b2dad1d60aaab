/* osu_put_bw_cuda: osu_put_bw with fixed flags, an older heading, and a last line that says whether all went well. */
#include "common/base/alloc.h"
#include "worker/compat/osu.h"

static ht_status print(ht_plan_list *list, const ht_record *record, ht_error *error)
{
    const ht_osu_request *request = list->options;
    if (record->type == HT_RECORD_TEST)
        fputs("# OSU MPI2 MPI_Put Bandwidth Test (Version 2.2)\n# Size\t\tBandwidth (MillionBytes/s) \n", stdout);
    if (record->type == HT_RECORD_END && record->as.end.complete && !request->incomplete)
        puts("MPITEST_results: PASSED");
    return record->type == HT_RECORD_POINT ? ht_osu_print(list, record, error) : HT_OK;
}

static ht_status read_letter(void *wants_help, int letter, const char *value, ht_error *error)
{
    (void)value, (void)error;
    *(bool *)wants_help |= letter == 'h';
    return HT_OK;
}

HT_CLASSIC_SCREEN(screen, print)

ht_status ht_translate_put_bw_cuda(const ht_invocation *invocation, ht_plan_list *list, ht_error *error)
{
    bool wants_help = false;
    char **operands = NULL;
    ht_status status = ht_read_letters(invocation, "ch", NULL, read_letter, &wants_help, &operands, error);
    if (status)
        return status;
    if (wants_help) {
        list->answer =
            ht_help_text("Usage: osu_put_bw_cuda [-c]\n"
                         "  Streams MPI_Put between device buffers, or between host buffers where no node has a GPU.\n"
                         "  -c   Check the data, which is done in any case\n");
        return HT_OK;
    }
    if (*operands)
        return ht_fail(error, HT_USAGE, "unexpected argument '%.60s'", *operands);

    char *argv[] = {"osu_put_bw", "-w", "create", "-s", "pscw", "-W", "32", "D", "D", NULL};
    status = ht_translate_osu(
        &(ht_invocation){argv[0], HT_COUNT(argv) - 1, argv, invocation->base, invocation->engines}, list, error);
    list->screen = screen;
    for (size_t i = 0; i < list->count; i++)
        list->plans[i].classic.smaller_buffers = NULL;
    return status;
}
