/* What `run --dry-run` prints. */
#pragma once

#include "measure/session.h"
#include "table/table.h"

struct dc_page plan_page(struct dc_pool *pool, const struct dc_session *session);
