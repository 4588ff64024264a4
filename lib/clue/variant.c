/* The definitions that specialise CLUE's program, and the column parameters of its kernels. */
#include <stdio.h>
#include <stdlib.h>

#include "clue/clue.h"

#define PASS_NAME(id, name, used) "clue_" #name,
const char *const hg_clue_pass_names[] = {CLUE_EACH_PASS(PASS_NAME)};

/* NOLINTBEGIN(bugprone-macro-parentheses): `extent` is a declarator */
#define DESCRIBE_COLUMN(type, name, extent, member, passes)                                                            \
  {#type, #name, offsetof(clue_layer_views, clue.member), passes, sizeof(char extent) > 1},
#define DESCRIBE_LAYER_COLUMN(type, name, extent, member, passes)                                                      \
  {#type, #name, offsetof(clue_layer_views, layer.member), passes, .is_layer = true},
/* NOLINTEND(bugprone-macro-parentheses) */

static const struct {
  const char *type, *name;
  size_t view_offset;
  uint32_t passes;
  bool has_axes, is_layer;
} columns[] = {CLUE_COLUMNS(DESCRIBE_COLUMN) CLUE_LAYER_COLUMNS(DESCRIBE_LAYER_COLUMN)};

/* Defines KERNEL_columns, as cl/clue/kernel_args.cl describes it, and fills `signature` to match. */
static void define_columns(FILE *out, const char *kernel, uint32_t passes, uint32_t dimensions, bool is_layer,
                           clue_signature *signature) {
  fprintf(out, "#define %s_columns(X)", kernel);
  signature->column_count = 0;
  for (size_t i = 0; i < countof(columns) && (is_layer || !columns[i].is_layer); i++) {
    const uint32_t count = !(columns[i].passes & passes) ? 0 : columns[i].has_axes ? dimensions : 1;
    for (uint32_t axis = 0; axis < count; axis++) {
      fprintf(out, " X(%s, %s", columns[i].type, columns[i].name);
      if (columns[i].has_axes)
        fprintf(out, "[%u]", axis);
      fprintf(out, ", %u)", signature->column_count);
      signature->view_offsets[signature->column_count++] = columns[i].view_offset + axis * sizeof(hgclue_column);
    }
  }
  fputc('\n', out);
}

uint32_t hg_clue_get_periodic_axes(const hgclue_clue_params *params) {
  uint32_t axes = 0;
  for (uint32_t axis = 0; axis < HGCLUE_MAX_DIMENSIONS; axis++)
    axes |= (uint32_t)(params->period[axis] != 0) << axis;
  return axes;
}

char *hg_clue_make_defines(const hgclue_context *context, const hgclue_clue_params *params, bool is_layer,
                           clue_signature signatures[CLUE_PASS_COUNT]) {
  char *text = nullptr;
  size_t length;
  FILE *out = open_memstream(&text, &length);
  if (!out)
    return nullptr;
  if (hg_has_gpu_schedule(context))
    for (uint32_t pass = 0; pass < CLUE_PASS_COUNT; pass++)
      define_columns(out, hg_clue_pass_names[pass], 1u << pass, params->dimensions, is_layer, &signatures[pass]);
  else
    define_columns(out, "clue_passes", CLUE_ALL_PASSES, params->dimensions, is_layer, &signatures[0]);
  fprintf(out,
          "#define CLUE_DIMENSIONS %u\n#define CLUE_METRIC %d\n#define CLUE_KERNEL %d\n#define CLUE_PERIODIC %u\n"
          "#define CLUE_DOUBLE %d\n#define CLUE_CLASSES %d\n#define CLUE_BATCH %d\n#define CLUE_WITH_TABLE %d\n"
          "#define CLUE_LOG_POSITION %d\n#define CLUE_LAYER %d\n"
          "static float clue_expression(float d) { return (\n#line 1 \"kernel_expression\"\n%s\n); }\n",
          params->dimensions, (int)params->metric, (int)params->kernel, hg_clue_get_periodic_axes(params),
          hg_clue_is_double(params), params->class_count > 0, params->max_events > 0, params->cluster_table,
          params->cluster_table && params->position == HGCLUE_POSITION_LOG, is_layer,
          params->kernel_expression ? params->kernel_expression : "0");
  const bool has_failed = ferror(out);
  if (fclose(out) == 0 && !has_failed)
    return text;
  free(text);
  return nullptr;
}
