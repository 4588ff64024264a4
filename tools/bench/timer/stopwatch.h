/* Times in milliseconds. */
#ifndef TIMER_STOPWATCH_H
#define TIMER_STOPWATCH_H

#include "check.h"

constexpr int MAX_REPEATS = 1000;

double get_time_ms();

/* The device's time for a finished command. Releases `event`. */
double consume_event_ms(cl_event event);

/* Sorts `values`. */
double compute_median(double *values, size_t count);

#endif
