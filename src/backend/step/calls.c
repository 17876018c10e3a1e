#include "backend/step/calls.h"

#include "backend/step/tracee.h"

/* Whether the thread is about to run the instruction where its cursor is. */
static bool is_located(const struct dc_tracee *tracee)
{
    return tracee->state == DC_STEPPING || tracee->state == DC_RUNNING_TO_BREAKPOINT ||
           tracee->state == DC_CALLING;
}

static void close_calls(struct dc_reference_calls *calls, struct dc_tracee *tracee)
{
    for (size_t i = tracee->calls.open.len; i--;) {
        struct dc_stepped_call *call = &tracee->calls.open.at[i];
        struct dc_call_totals *sum = &calls->sums[call->function];
        int ended = dc_isa_ends_call(&tracee->cursor, call->sp, call->return_address);
        for (size_t j = 0; ended > 0 && j < DC_QUANTITIES; j++)
            sum->retired.of[j] += tracee->retired.of[j] - call->at_entry.of[j];
        sum->returned += ended > 0;
        sum->abandoned += ended < 0;
        if (ended)
            *call = tracee->calls.open.at[--tracee->calls.open.len];
    }
}

static void open_call(struct dc_pool *pool, struct dc_tracee *tracee, size_t function)
{
    dc_each (call, &tracee->calls.open)
        if (call->function == function)
            return;
    struct dc_stepped_call *call = dc_push(pool, &tracee->calls.open);
    *call = (struct dc_stepped_call){.function = function, .at_entry = tracee->retired};
    dc_isa_read_call(&tracee->cursor, &call->sp, &call->return_address);
}

int dc_stepped_calls_follow(struct dc_reference_calls *calls, struct dc_tracee *tracee,
                            struct dc_error *error)
{
    struct dc_stepped_calls *own = &tracee->calls;
    if (!is_located(tracee))
        return 0;
    if (!own->has_entries &&
        dc_process_entries_find(&calls->search, tracee->cursor.tid, &own->entries, error))
        return -1;
    own->has_entries = true;
    close_calls(calls, tracee);
    dc_each (entry, &own->entries.functions)
        if (entry->start == tracee->cursor.pc)
            open_call(calls->search.pool, tracee, entry->function);
    return tracee->cursor.pc == own->entries.loader;
}

void dc_stepped_calls_abandon(struct dc_reference_calls *calls, struct dc_tracee *tracee)
{
    dc_each (call, &tracee->calls.open)
        calls->sums[call->function].abandoned++;
    dc_release(tracee->calls.open.at);
    tracee->calls = (struct dc_stepped_calls){0};
}
