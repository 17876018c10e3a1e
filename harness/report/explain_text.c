#include "report/explain_text.h"

#include <math.h>

#include "base/number.h"

/* A change of level that is worth a warning. */
#define LARGE_SHIFT 0.10

struct account {
    struct dc_pool *pool;
    const struct dc_explainer *explainer;
    const struct dc_explain_subject *subject;
    struct dc_answer answer;
    const char *controls;
    dc_strings sentences, remedies;
};

#define say(account, ...) dc_add_once((account)->pool, &(account)->sentences, __VA_ARGS__)
#define advise(account, ...) dc_add_once((account)->pool, &(account)->remedies, __VA_ARGS__)

const char *controls_text(const struct dc_explainer *explainer, dc_control_set controls)
{
    struct dc_pool *pool = explainer->pool;
    bool has_all = (controls & DC_USUAL_CONTROLS) == DC_USUAL_CONTROLS &&
                   !explainer->experiment.configs.at->workload.controls.has_cpu;
    dc_strings words =
        dc_explainer_words(explainer, has_all ? controls & ~DC_USUAL_CONTROLS : controls, false);
    if (has_all)
        return dc_format(pool, "all%s%s", words.len ? "," : "", dc_join(pool, &words, ","));
    return controls ? dc_join(pool, &words, ",") : "none";
}

double outlier_bound(const struct dc_explain_subject *subject)
{
    struct dc_answer answer = dc_subject_answer(subject);
    if (answer.conclusion == DC_FOUND_ZERO || answer.fresh < 3)
        return NAN;
    return 1 - pow(0.05, 1 / (double)(answer.fresh - 1));
}

static void say_how_sure(struct account *account)
{
    say(account, "With 95%% confidence, fewer than %s of such runs differ.",
        dc_share_text(account->pool, outlier_bound(account->subject), false));
}

static void say_shift(struct account *account)
{
    long double before = dc_history_describe(dc_subject_history(account->subject, 0)).median;
    long double after =
        dc_history_describe(dc_subject_history(account->subject, account->answer.controls)).median;
    if (after == 0)
        say(account, "It is then always 0: that removes the event rather than steadying it.");
    else if (before != 0 && fabsl(after / before - 1) > LARGE_SHIFT)
        say(account, "The level also moves by %s, so compare only counts taken alike.",
            dc_share_text(account->pool, (double)(after / before - 1), true));
}

static void say_doubts(struct account *account)
{
    for (enum dc_control control = 0; control < DC_CONTROLS; control++) {
        if (!(account->answer.doubtful & 1U << control))
            continue;
        const struct dc_history *ablation =
            dc_subject_history(account->subject, account->answer.controls & ~(1U << control));
        say(account, "Without %s only %zu of %zu runs differed, too few to be sure that it helps.",
            dc_control_names[control], ablation->odd, ablation->values.len);
    }
}

static void say_explained(struct account *account)
{
    static const char *const sources[] = {
        [DC_NO_ASLR] = "address randomisation",
        [DC_FIXED_ENV] = "the environment",
        [DC_PIN] = "the choice of CPUs",
        [DC_NO_THP] = "transparent huge pages",
        [DC_HASH_SEEDS] = "random hash seeds",
        [DC_FIFO] = "time slicing",
        [DC_PORTABLE_LIBC] = "glibc's choice of routines",
    };
    dc_control_set doubtful = account->answer.doubtful;
    dc_strings causes = {0};
    for (enum dc_control control = 0; control < DC_CONTROLS; control++)
        if (account->answer.controls & ~doubtful & 1U << control)
            dc_append(account->pool, &causes, sources[control]);
    say(account, "varies with %s.", dc_join_prose(account->pool, &causes, DC_CONTROLS));
    say(account, "Under %s%s, %zu fresh runs gave one count.", account->controls,
        causes.len > 1 && !doubtful ? ", which work only together" : "", account->answer.fresh);
    say_how_sure(account);
    say_doubts(account);
    say_shift(account);
}

static void say_unconfirmed(struct account *account)
{
    say(account, "unconfirmed: %zu runs under %s gave one count, but that may be luck.",
        dc_subject_history(account->subject, account->answer.controls)->values.len,
        account->controls);
    say_doubts(account);
    advise(account, "To settle it, raise --runs and limit --stabilize to that set.");
}

static void say_search(struct account *account)
{
    const struct dc_history *plain = dc_subject_history(account->subject, 0);
    const struct dc_history *best = dc_subject_history(account->subject, account->answer.controls);
    if (!account->explainer->allowed)
        say(account, "unexplained: no control was tried.");
    else if (account->answer.exhaustive)
        say(account, "unexplained: no set of the controls tried makes it repeat.");
    else
        say(account,
            "unexplained: odd runs are too rare to show that any set of controls stops them.");
    if (account->explainer->allowed && !account->answer.exhaustive)
        advise(account, "More --runs may find a set.");
    if (plain->odd * 4 <= plain->values.len)
        say(account, "With no control it is the same in all but %zu of %zu runs.", plain->odd,
            plain->values.len);
    else if (account->answer.helps && best->odd * 4 <= best->values.len)
        say(account, "Under %s it is the same in all but %zu of %zu runs.", account->controls,
            best->odd, best->values.len);
    else if (account->answer.helps)
        say(account, "The controls do narrow its spread.");
}

static void say_unknown(struct account *account)
{
    const struct dc_evidence *evidence = &account->subject->evidence;
    if (!evidence->counts->odd)
        say(account, "It did not vary in the %zu runs with covariates, so they show nothing.",
            evidence->counts->values.len);
    else if (evidence->nature == DC_NATURE_SOFTWARE)
        say(account, "The kernel counts this event exactly, so the differences are real, but no "
                     "covariate follows them.");
    else
        say(account, "No covariate follows it. Misses and speculation vary with the processor's "
                     "state. For a retired event, either the work differs where no covariate looks "
                     "or the counter miscounts: the latter, if step::instructions repeats.");
}

static void say_cause(struct account *account)
{
    static const char *const agents[] = {[DC_COVARIATE_DISK] = "page cache",
                                         [DC_COVARIATE_SCHEDULER] = "scheduler",
                                         [DC_COVARIATE_INTERRUPTS] = "machine's interrupts"};
    struct dc_pool *pool = account->pool;
    const struct dc_diagnosis *diagnosis = &account->subject->diagnosis;
    const struct dc_covariate *likely_cause = diagnosis->likely_cause;
    if (diagnosis->cause == DC_CAUSE_COUNTER) {
        struct dc_row row = dc_history_describe(account->subject->evidence.counts);
        say(account, "The counter miscounted: subtracting %s takes its range from %s to %s.",
            dc_join_prose(pool, &diagnosis->subtracted, 2), dc_count_text(pool, row.max - row.min),
            dc_count_text(pool, diagnosis->range_left));
        advise(account, "'run --derive' subtracts in each run.");
    } else if (likely_cause && diagnosis->cause == DC_CAUSE_WORK) {
        say(account, "The program did different work: %s moves with it.", likely_cause->name);
    } else if (likely_cause) {
        say(account, "It moves with %s, which points to the %s.", likely_cause->name,
            agents[likely_cause->kind]);
    } else if (diagnosis->cause == DC_CAUSE_WORK) {
        say(account, "The program did different work, since this event is counted exactly.");
    } else if (diagnosis->cause == DC_CAUSE_TIME) {
        say(account, "It measures time, which is never exact.");
    } else if (diagnosis->cause == DC_CAUSE_UNKNOWN) {
        say_unknown(account);
    }
}

static void say_unexplained(struct account *account)
{
    const struct dc_diagnosis *diagnosis = &account->subject->diagnosis;
    unsigned warmup = account->explainer->experiment.configs.at->warmup;
    bool is_scheduled = diagnosis->cause == DC_CAUSE_SYSTEM;
    if (diagnosis->settles_after) {
        say(account,
            "unexplained by controls: only the first %zu run%s differed, as when a cache fills.",
            diagnosis->settles_after, dc_plural(diagnosis->settles_after));
        advise(account, "From the same start, give --warmup %zu.",
               warmup + diagnosis->settles_after);
        return;
    }
    say_search(account);
    say_cause(account);
    if (!isnan(diagnosis->drift)) {
        say(account, "It %s by about %s a run, so something may carry over from run to run.",
            diagnosis->drift > 0 ? "rises" : "falls",
            dc_count_text(account->pool, fabs(diagnosis->drift)));
        advise(account, "--prepare can reset what carries over.");
    }
    dc_each (covariate, &diagnosis->moving)
        is_scheduled |= covariate->follows && dc_ends_with(covariate->name, "futex");
    if (is_scheduled && !(account->explainer->allowed & 1U << DC_FIFO))
        advise(account, "If threads or processes race, try --stabilize all,fifo.");
}

static void say_zero(struct account *account)
{
    const struct dc_planned_event *planned = account->subject->planned;
    say(account, "0 in every run, which shows nothing about determinism.");
    if (planned->event->filter == DC_FILTER_KERNEL_ONLY && planned->privilege == DC_USER)
        advise(account, "It happens only in the kernel; count it with --privilege all.");
    else
        advise(account, "Try a workload that causes it.");
}

static void say_uncounted(struct account *account)
{
    const struct dc_planned_event *planned = account->subject->planned;
    struct dc_reason why = planned->why;
    if (planned->status == DC_STATUS_OK)
        why = (struct dc_reason){"too few runs gave a whole count. They were killed, or another "
                                 "program took the counter.",
                                 "'detcount run' says which."};
    say(account, "%s", why.text);
    if (why.remedy)
        advise(account, "%s", why.remedy);
}

void add_conclusion(const struct dc_explainer *explainer, const struct dc_explain_subject *subject,
                    struct dc_findings *findings)
{
    struct dc_pool *pool = explainer->pool;
    enum dc_code code = DC_CODE_CONCLUSION;
    struct account account = {.pool = pool,
                              .explainer = explainer,
                              .subject = subject,
                              .answer = dc_subject_answer(subject)};
    account.controls = controls_text(explainer, account.answer.controls);
    switch (account.answer.conclusion) {
    case DC_FOUND_UNCOUNTED:
        code = DC_CODE_NOT_COUNTED;
        say_uncounted(&account);
        break;
    case DC_FOUND_ZERO:
        code = DC_CODE_ALWAYS_ZERO;
        say_zero(&account);
        break;
    case DC_FOUND_DETERMINISTIC:
        say(&account, "needs no control: %zu runs gave one count.", account.answer.fresh);
        say_how_sure(&account);
        break;
    case DC_FOUND_EXPLAINED:
        say_explained(&account);
        break;
    case DC_FOUND_UNCONFIRMED:
        say_unconfirmed(&account);
        break;
    case DC_FOUND_UNEXPLAINED:
        say_unexplained(&account);
        break;
    }
    dc_finding_add_row(pool, findings, code, dc_planned_key(pool, subject->planned),
                       dc_join(pool, &account.sentences, " "),
                       account.remedies.len ? dc_join(pool, &account.remedies, " ") : NULL);
}
