#include "request.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "ids.h"

static bool has_extension(const char *path, const char *extension) {
  const char *dot = strrchr(path, '.');
  return dot && strcasecmp(dot, extension) == 0;
}

bool is_svg_path(const char *path) { return has_extension(path, ".svg"); }

static bool scan_range(const char **text, figure_range *range) {
  return scan_double(text, &range->min) && scan_char(text, ':') && scan_double(text, &range->max) &&
         range->min < range->max;
}

void plot_read_options(plot_request *request, options *o) {
  static const char *const file_options[] = {"plot", "decision-plot"};
  for (size_t i = 0; i < countof(file_options); i++) {
    const char *path = options_get_text(o, file_options[i]);
    request->is_requested |= path != nullptr;
    if (path && !has_extension(path, ".png") && !is_svg_path(path))
      options_reject(o, "--%s %s: the name must end in .png or .svg", file_options[i], path);
  }
  request->has_event = request->is_requested && options_has(o, "plot-event");
  if (request->has_event)
    options_get_integer(o, "plot-event", INT64_MIN, INT64_MAX, &request->event);
  const char *window = options_has(o, "plot") ? options_get_text(o, "plot-window") : nullptr, *rest = window;
  if (window && (!scan_range(&rest, &request->x) || !scan_char(&rest, ',') || !scan_range(&rest, &request->y) || *rest))
    options_reject(o, "--plot-window must be two increasing ranges, such as -20:20,0:40, not \"%s\"", window);
}

void plot_read_partition(plot_request *request, options *o, const char *option, bool accepts_all) {
  const char *text = request->is_requested ? options_get_text(o, option) : nullptr, *rest = text;
  request->shows_all_partitions = text && accepts_all && strcasecmp(text, "all") == 0;
  request->has_partition = text && !request->shows_all_partitions;
  if (request->has_partition && (!scan_unsigned(&rest, &request->partition) || *rest))
    options_reject(o, "--%s must be a non-negative integer, not \"%s\"", option, text);
  if (request->has_partition && request->partition <= INT64_MAX)
    json_object_set_new(o->parameters, option, json_integer((json_int_t)request->partition));
}

bool plot_select_partition(const plot_request *request, io_column ids, size_t row_count, const uint64_t *ignored_id,
                           uint64_t *id, figure *fig, io_error *error) {
  uint64_t *sorted = calloc(row_count + 1, sizeof *sorted);
  if (!sorted)
    return io_fail_memory(error);
  for (size_t row = 0; row < row_count; row++)
    sorted[row] = get_id(ids, row);
  qsort(sorted, row_count, sizeof *sorted, compare_ids);
  size_t selected_size = 0, partition_count = 0;
  *id = 0;
  for (size_t begin = 0, end = 0; begin < row_count; begin = end) {
    while (end < row_count && sorted[end] == sorted[begin])
      end++;
    if (ignored_id && sorted[begin] == *ignored_id)
      continue;
    partition_count++;
    if (request->has_partition ? sorted[begin] == request->partition : end - begin > selected_size) {
      selected_size = end - begin;
      *id = sorted[begin];
    }
  }
  free(sorted);
  if (request->has_partition && selected_size == 0)
    return io_fail(error, "nothing to plot: %s has no row with %s %" PRIu64, fig->title, ids.name, request->partition);
  if (selected_size)
    append_text(fig->title, sizeof fig->title, ", %s %" PRIu64, ids.name, *id);
  if (!request->has_partition && partition_count > 1)
    append_text(fig->title, sizeof fig->title, " (the largest of %zu)", partition_count);
  return true;
}
