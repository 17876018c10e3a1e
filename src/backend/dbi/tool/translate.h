/* How Valgrind is to translate code, so that it runs as it would natively and at least cost. */
#pragma once

#include "backend/dbi/tool/core.h"

/* Sees each system call before it is made. */
void translate_note_call(UInt number, const UWord *arguments);
