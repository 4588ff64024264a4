#include "render.h"

#include "request.h"

const figure_plugin *load_plot_plugin(io_error *error) {
  const figure_plugin *plugin = io_load_module("plot", "hgclue_figure_plugin", error);
  if (!plugin)
    append_text(error->message, sizeof error->message, " (the plug-in is built with -Dplots=enabled)");
  return plugin;
}

typedef struct image_stream {
  io_output *output;
  io_error *error;
  bool has_failed;
} image_stream;

static bool write_bytes(void *user, const void *bytes, size_t count) {
  image_stream *stream = user;
  stream->has_failed = stream->has_failed || !io_output_write(stream->output, bytes, count, stream->error);
  return !stream->has_failed;
}

bool render_figure(const figure_plugin *plugin, figure *fig, io_output *output, io_error *error) {
  make_printable(fig->title);
  make_printable(fig->subtitle);
  make_printable(fig->x_label);
  make_printable(fig->y_label);
  image_stream stream = {output, error};
  const char *name = io_output_get_name(output);
  const char *message = plugin->draw(fig, (figure_file){is_svg_path(name), write_bytes, &stream});
  return !stream.has_failed && (!message || io_fail(error, "%s: %s", name, message));
}
