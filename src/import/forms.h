/* The outside forms. Each leaves the reader's line where it failed. */
#pragma once

#include "import/reader.h"

/* perf stat's output comes mixed with any other text, so it is offered the file line by line. */
struct dc_perf_stat;

struct dc_perf_stat *dc_perf_stat_open(struct dc_reader *reader);
/* 1 if the line is a count, otherwise 0. */
int dc_perf_stat_take_line(struct dc_perf_stat *stat);
/* Whether any line so far was certainly perf stat's. */
bool dc_perf_stat_has_begun(const struct dc_perf_stat *stat);
/* Stores what is waiting. 1 if the file held any count, otherwise 0. */
int dc_perf_stat_finish(struct dc_perf_stat *stat);

/* Whether the line, on its own, is meant as a count of perf stat's. */
bool dc_perf_stat_recognise(const char *line);

/* The others start at a header, which is the reader's line. */

bool dc_perf_script_recognise(const char *line);
/* Reads to the end of the file. */
int dc_perf_script_read(struct dc_reader *reader);

bool dc_readings_recognise(const char *line);
/* Reads to the end of the file. */
int dc_readings_read(struct dc_reader *reader);

/* Whether a label starts or ends with a word such as "Total" or "mean". */
bool dc_names_total(const char *label);
/* Adds a finding if the reader's line is perf's word that the command died. */
void dc_note_crash(struct dc_reader *reader);
/* Adds a finding for each reason to doubt the runs from `first_run` on, which these rows have. */
typedef DC_ARRAY(struct dc_series *) dc_imported_rows;
void dc_note_doubts(struct dc_reader *reader, const dc_imported_rows *rows, uint32_t first_run);
/* Marks the readings that count on one type of core only, and adds a finding. */
void dc_note_core_types(struct dc_reader *reader, const dc_imported_rows *rows, uint32_t first_run);
