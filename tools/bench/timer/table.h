/* The timer's reports as a text table. */
#ifndef TIMER_TABLE_H
#define TIMER_TABLE_H

#include <jansson.h>

/* Writes `reports`, an array of the timer's reports with that of the bus first, to the file `path`. */
void write_table(const json_t *reports, const char *path);

#endif
