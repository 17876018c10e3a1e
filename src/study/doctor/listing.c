#include "study/doctor/listing.h"

#include <string.h>
#include <strings.h>

#include "event/spelling.h"

static bool is_of_kind(const struct dc_known_event *event, const char *word)
{
    size_t length = strlen(event->origin);
    return strncasecmp(word, event->origin, length) == 0 &&
           (!word[length] || strcasecmp(word + length, "s") == 0);
}

static bool is_described_by(const struct dc_known_event *event, const char *words)
{
    return event->description && strcasestr(event->description, words);
}

static dc_known_events those_that(struct dc_pool *pool, const dc_known_events *all,
                                  bool (*fits)(const struct dc_known_event *, const char *),
                                  const char *pattern)
{
    dc_known_events found = {0};
    dc_each (event, all)
        if (fits(event, pattern))
            dc_append(pool, &found, *event);
    return found;
}

/* The parser knows best why a name is wrong, or why tracepoints can't be listed. */
static int find_as_typed(struct dc_catalog *catalog, struct dc_pool *pool, const char *pattern,
                         dc_known_events *found, struct dc_error *error)
{
    dc_events events = {0};
    if (dc_events_parse(catalog, pattern, &events, error))
        return -1;
    if (events.len == 1 && !events.at->from_glob) {
        dc_append(pool, found, {pattern, NULL, "typed"});
        return 0;
    }
    dc_fail(error, DC_USAGE, "'%s' is not one pattern", pattern);
    return dc_remedy(error, "Put spaces between patterns, and leave modifiers off globs.");
}

static int find_one(struct dc_catalog *catalog, struct dc_pool *pool, const char *pattern,
                    dc_known_events *found, struct dc_error *error)
{
    if (strpbrk(pattern, DC_WILDCARDS)) {
        *found = dc_catalog_list(catalog, pattern);
        return found->len ? 0 : find_as_typed(catalog, pool, pattern, found, error);
    }
    dc_known_events all = dc_catalog_list(catalog, "*");
    *found = those_that(pool, &all, is_of_kind, pattern);
    dc_known_events named = dc_catalog_list(catalog, dc_format(pool, "*%s*", pattern));
    dc_each (event, &named)
        dc_append(pool, found, *event);
    if (found->len || find_as_typed(catalog, pool, pattern, found, error) == 0)
        return 0;
    *found = those_that(pool, &all, is_described_by, pattern);
    return found->len ? 0 : -1;
}

int dc_find_events(struct dc_catalog *catalog, struct dc_pool *pool, const dc_strings *patterns,
                   dc_known_events *found, struct dc_error *error)
{
    struct dc_map seen = {0};
    dc_each (pattern, patterns) {
        dc_known_events matches = {0};
        if (find_one(catalog, pool, *pattern, &matches, error))
            return -1;
        dc_each (match, &matches) {
            size_t before = seen.entries.len;
            if (dc_map_number(pool, &seen, match->name) == before)
                dc_append(pool, found, *match);
        }
    }
    return 0;
}

dc_listing dc_try_events(struct dc_host *host, const dc_known_events *events)
{
    size_t tracepoints = 0;
    dc_each (event, events)
        tracepoints += dc_same(event->origin, "tracepoint");
    dc_listing listing = {0};
    struct dc_availability sample = {0};
    bool has_sample = false;
    dc_each (event, events) {
        /* To open another machine's event here would tell nothing. */
        if (dc_machine_is_borrowed(host->machine)) {
            dc_append(host->pool, &listing, {*event, dc_foresee_event(host, event->name), false});
            continue;
        }
        bool is_sampled =
            tracepoints > DC_MAX_TRACEPOINTS_TRIED && dc_same(event->origin, "tracepoint");
        struct dc_listed_event listed = {
            *event, (is_sampled ? dc_foresee_event : dc_try_event)(host, event->name), true};
        if (is_sampled && listed.availability.status == DC_STATUS_OK) {
            if (!has_sample)
                sample = dc_try_event(host, event->name);
            listed.availability.status = sample.status;
            listed.availability.why = sample.why;
            listed.tried = !has_sample;
            has_sample = true;
        }
        dc_append(host->pool, &listing, listed);
    }
    return listing;
}
