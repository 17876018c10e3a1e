/* How Valgrind is to translate code, so that it runs as it would natively and at least cost. */
#pragma once

#include "backend/dbi/tool/core.h"

/* What must be right after a fault. Each costs more than the one before. */
enum fault_care {
    FAULT_ENDS_RUN,     /* the command's own process dies of it, so there is no count */
    FAULT_ENDS_PROCESS, /* the count up to it is wanted, which takes the program counter */
    FAULT_IS_HANDLED,   /* the program may go on, which takes every register */
};

enum fault_care translate_care(void);
/* It never goes down. Translations made with less care are dropped. */
void translate_with_care(enum fault_care wanted);

/* Sees each system call before it is made. */
void translate_note_call(UInt number, const UWord *arguments);
