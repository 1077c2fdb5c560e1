/* Runs gnuplot on a chart's script. No shell is involved, and no user's text is in an argument. */
#include "harness/plot/script.h"
#include "harness/util/fatal.h"
#include "harness/util/system.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

void chart_require_gnuplot(void) {
    g_autofree char *path = g_find_program_in_path("gnuplot");
    if (!path) {
        fatal("gnuplot, which draws the plots, is not on PATH; Debian's package is gnuplot-nox");
    }
}

typedef struct render_job {
    const char *directory, *name, *format;
} render_job;

/* Returns NULL, or an error message. gnuplot exits with 0 after some errors, so any message counts,
 * except the font library's remarks on its cache. */
static char *run_gnuplot(const render_job *job, const char *output) {
    g_autofree char *script = g_strconcat(job->name, ".gp", nullptr);
    const char *command[] = {"gnuplot", "-d", "-c", script, job->format, output, nullptr};
    /* Either variable can make gnuplot warn about something that the script does not use. */
    g_auto(GStrv) environment =
        g_environ_unsetenv(g_environ_setenv(g_get_environ(), "LC_ALL", "C.UTF-8", true), "GNUTERM");
    g_autofree char *messages = nullptr;
    g_autoptr(GError) error = nullptr;
    int status = 0;
    if (!g_spawn_sync(job->directory, (char **)command, environment,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, nullptr, nullptr, nullptr,
                      &messages, &status, &error)) {
        return g_strdup(error->message);
    }
    const char *error_message = status == 0 ? nullptr : "nonzero exit status without a message";
    g_auto(GStrv) lines = g_strsplit(messages, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (*g_strstrip(*line) && !g_str_has_prefix(*line, "Fontconfig")) {
            error_message = *line;
        }
    }
    return g_strdup(error_message);
}

/* Half of gnuplot's SVG is empty groups and default attributes. Text has no bare '<'. */
static void minify_svg(const char *path) {
    g_autoptr(GRegex) redundant =
        g_regex_new("<g [^<>]*>\\s*</g>\\s*|"
                    " stroke-linecap=\"butt\" stroke-linejoin=\"miter\"(?=>)",
                    G_REGEX_RAW, 0, nullptr);
    g_autofree char *svg = read_file(path, nullptr);
    g_autofree char *minified = g_regex_replace_literal(redundant, svg, -1, 0, "", 0, nullptr);
    write_file(path, minified);
}

/* Returns NULL or an error message. The image is renamed into place once it is complete. */
static void *render_image(void *data) {
    const render_job *job = data;
    g_autofree char *output = g_strdup_printf("%s.%s.%d.part", job->name, job->format, getpid());
    g_autofree char *partial = g_build_filename(job->directory, output, nullptr);
    g_autofree char *path = g_strdup_printf("%s/%s.%s", job->directory, job->name, job->format);
    g_autofree char *error_message = run_gnuplot(job, output);
    if (!error_message && g_str_equal(job->format, "svg")) {
        minify_svg(partial);
    }
    if (!error_message && g_rename(partial, path) != 0) {
        error_message = g_strdup(g_strerror(errno));
    }
    g_unlink(partial);
    return error_message ? g_strdup_printf("gnuplot could not draw %s: %s", path, error_message)
                         : nullptr;
}

/* Draws two images at once. A failure is fatal. */
static void render_images(render_job first, render_job second) {
    GThread *thread = g_thread_new("gnuplot", render_image, &second);
    g_autofree char *first_error = render_image(&first);
    g_autofree char *second_error = g_thread_join(thread);
    if (first_error || second_error) {
        fatal("%s", first_error ? first_error : second_error);
    }
}

static void render_one_image(render_job job) {
    g_autofree char *error_message = render_image(&job);
    if (error_message) {
        fatal("%s", error_message);
    }
}

bool chart_save(const chart *figure, const char *directory) {
    g_autoptr(GPtrArray) scripts = chart_to_scripts(figure, FORMAT_SCREEN);
    if (scripts->len == 0) {
        return false;
    }
    chart_require_gnuplot();
    write_file(intern_printf("%s/%s.gp", directory, figure->name), scripts->pdata[0]);
    render_images((render_job){directory, figure->name, "svg"},
                  (render_job){directory, figure->name, "png"});
    return true;
}

static void save_pdfs(const chart *figure, const char *directory, canvas_format format,
                      const char *suffix) {
    g_autoptr(GPtrArray) scripts = chart_to_scripts(figure, format);
    for (unsigned i = 0; i < scripts->len; i++) {
        const char *name = intern_printf(i ? "%s-%s-part%u" : "%s-%s", figure->name, suffix, i + 1);
        write_file(intern_printf("%s/%s.gp", directory, name), scripts->pdata[i]);
        render_one_image((render_job){directory, name, "pdf"});
    }
}

void chart_save_for_paper(const chart *figure, const char *directory) {
    save_pdfs(figure, directory, FORMAT_ONE_COLUMN, "1col");
    save_pdfs(figure, directory, FORMAT_TWO_COLUMNS, "2col");
    g_autofree char *caption =
        g_strdup_printf("%s\n%s\n%s\n", figure->title, figure->note ? figure->note : "",
                        figure->footnote ? figure->footnote : "");
    write_file(intern_printf("%s/%s-caption.txt", directory, figure->name), caption);
}

char *chart_render_for_phone(const chart *figure, const char *directory) {
    g_autoptr(GPtrArray) scripts = chart_to_scripts(figure, FORMAT_PHONE);
    const char *name = intern_printf("%s-phone-%d", figure->name, getpid());
    const char *script_path = intern_printf("%s/%s.gp", directory, name);
    const char *svg_path = intern_printf("%s/%s.svg", directory, name);
    write_file(script_path, scripts->pdata[0]);
    render_one_image((render_job){directory, name, "svg"});
    char *svg = read_file(svg_path, nullptr);
    g_unlink(script_path);
    g_unlink(svg_path);
    return svg;
}
