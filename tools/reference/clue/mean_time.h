/* HGCal's rules for the time of several measurements. */
#ifndef REFERENCE_CLUE_MEAN_TIME_H
#define REFERENCE_CLUE_MEAN_TIME_H

#include <stdint.h>

typedef struct time_estimate {
  float time, error;
} time_estimate;

/* The weighted mean of `count` times with positive errors, or no time if there are none. */
time_estimate average_times(const time_estimate *times, uint32_t count);

/* The same for the times around the window that holds the most. Overwrites `times`. */
time_estimate average_window_times(time_estimate *times, uint32_t count);

#endif
