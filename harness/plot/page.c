#include "harness/plot/page.h"

#include "harness/plot/latex.h"
#include "harness/util/progress.h"
#include "harness/util/system.h"

static const char style_sheet[] = {
#embed "harness/plot/page.css" suffix(, 0)
};

struct html_page {
    const char *directory;
    GString *head;
    GString *contents; /* the links to the sections */
    GString *body;
    unsigned section_count;
    bool has_paper_figures;
};

static html_page latex_page;

html_page *page_get_latex(void) {
    return &latex_page;
}

void page_enable_paper_figures(html_page *page) {
    page->has_paper_figures = true;
}

static void append_text(GString *html, const char *text) {
    g_autofree char *printable = format_printable(text);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    g_string_append(html, escaped);
}

/* `tag` is the element's name, with any attributes. */
static void append_element(GString *html, const char *tag, const char *text) {
    g_string_append_printf(html, "<%s>", tag);
    append_text(html, text);
    g_string_append_printf(html, "</%.*s>", (int)strcspn(tag, " "), tag);
}

html_page *page_new(const char *directory, const char *title, const char *subtitle) {
    make_directory(directory);
    GString *head =
        g_string_new("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" "
                     "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n");
    append_element(head, "title", title);
    g_string_append_printf(head, "\n<style>\n%s</style>\n<header>\n", style_sheet);
    append_element(head, "h1", title);
    if (subtitle) {
        append_element(head, "p", subtitle);
    }
    return NEW(html_page, .directory = g_intern_string(directory), .head = head,
               .contents = g_string_new(nullptr), .body = g_string_new(nullptr));
}

const char *page_finish(html_page *page, const char *name) {
    if (page->section_count > 2) {
        g_string_append_printf(page->head,
                               "\n<details><summary>Contents</summary><nav>\n%s</nav></details>",
                               page->contents->str);
    }
    g_string_append_printf(page->head, "\n</header>\n<main>\n%s</main>\n</html>\n",
                           page->body->str);
    const char *path = intern_printf("%s/%s", page->directory, name);
    write_file(path, page->head->str);
    g_string_free(page->head, true);
    g_string_free(page->contents, true);
    g_string_free(page->body, true);
    g_free(page);
    return path;
}

/* Adds a link to the contents, and returns the number in the section's id. */
static unsigned add_section_link(html_page *page, const char *text) {
    append_element(page->contents, format_text("a href=\"#s%u\"", ++page->section_count).text,
                   text);
    g_string_append_c(page->contents, '\n');
    return page->section_count;
}

static void write_block(html_page *page, const char *tag, const char *text) {
    if (page == &latex_page) {
        latex_print_comment(text);
    } else if (page) {
        append_element(page->body, tag, text);
        g_string_append_c(page->body, '\n');
    } else {
        print_paragraph(0, "%s", text);
    }
}

void write_heading(html_page *page, const char *text) {
    if (page && page != &latex_page) {
        write_block(page, format_text("h2 id=\"s%u\"", add_section_link(page, text)).text, text);
    }
}

void write_paragraph(html_page *page, const char *format, ...) {
    g_autofree char *text = FORMAT_VARIADIC(format);
    write_block(page, "p", text);
}

void write_warning(html_page *page, const char *format, ...) {
    g_autofree char *text = FORMAT_VARIADIC(format);
    write_block(page, "p class=\"warning\"", text);
}

static void append_glossary(GString *html, const char *const glossary[]) {
    g_string_append(html, "<dl>");
    for (size_t i = 0; glossary[i]; i++) {
        append_element(html, i % 2 ? "dd" : "dt", glossary[i]);
    }
    g_string_append(html, "</dl>\n");
}

static void append_table(GString *html, const text_table *table, const GPtrArray *best_cells) {
    g_string_append(html, "<div class=\"table\" tabindex=\"0\"><table>");
    for (size_t i = 0; i < table->cells->len; i++) {
        static const char *const tags[2][2] = {{"td", "td class=\"r\""}, {"th", "th class=\"r\""}};
        size_t column = i % table->column_count;
        const char *cell = table->cells->pdata[i];
        g_string_append(html, column == 0 ? "\n<tr>" : "");
        append_element(html,
                       has_pointer(best_cells, cell)
                           ? "td class=\"r best\""
                           : tags[i < table->column_count][table->columns[column].right],
                       cell);
    }
    g_string_append(html, "\n</table></div>\n");
}

void write_ranked_table(html_page *page, const char *caption, const text_table *table,
                        const GPtrArray *best_cells, const char *const glossary[]) {
    if (table->cells->len <= table->column_count) {
        return;
    }
    if (page == &latex_page) {
        latex_print_table(caption, table, best_cells, glossary);
        return;
    }
    if (*caption) {
        write_block(page, "p class=\"caption\"", caption);
    }
    if (!page) {
        text_table_print(table, stdout);
        putchar('\n');
        return;
    }
    append_table(page->body, table, best_cells);
    if (glossary) {
        append_glossary(page->body, glossary);
    }
}

void write_table(html_page *page, const char *caption, const text_table *table) {
    write_ranked_table(page, caption, table, nullptr, nullptr);
}

void write_collapsed_table(html_page *page, const char *caption, const text_table *table) {
    if (page == &latex_page) {
        write_table(page, caption, table);
    } else if (page && table->cells->len > table->column_count) {
        g_string_append(page->body, "<details>");
        append_element(page->body, "summary", caption);
        append_table(page->body, table, nullptr);
        g_string_append(page->body, "</details>\n");
    }
}

void write_cards(html_page *page, const char *caption, const GArray *cards, bool is_collapsed,
                 const char *footnote) {
    if (!page) {
        print_paragraph(0, "Findings: %s", caption);
        FOR_EACH(const page_card, card, cards) {
            print_paragraph(2, "%s: %s, %s. %s", card->title, card->headline, card->value,
                            card->detail);
        }
        if (footnote) {
            print_paragraph(2, "%s", footnote);
        }
        putchar('\n');
        return;
    }
    g_string_append(page->body, is_collapsed ? "<details>" : "");
    append_element(page->body, is_collapsed ? "summary" : "p class=\"caption\"", caption);
    g_string_append(page->body, "<ul class=\"cards\">\n");
    FOR_EACH(const page_card, card, cards) {
        g_string_append(page->body, "<li>");
        append_element(page->body, "h3", card->title);
        append_element(page->body, "strong", card->headline);
        append_element(page->body, "span", card->value);
        append_element(page->body, "small", card->detail);
        g_string_append_c(page->body, '\n');
    }
    g_string_append(page->body, "</ul>\n");
    if (footnote) {
        append_element(page->body, "p", footnote);
    }
    g_string_append(page->body, is_collapsed ? "</details>\n" : "");
}

/* As an image, an SVG runs no script and shares no ids with the other figures. Frees `svg`. */
static void append_image_attribute(GString *html, const char *name, char *svg) {
    g_autofree char *encoded = g_base64_encode((const unsigned char *)svg, strlen(svg));
    g_string_append_printf(html, " %s=\"data:image/svg+xml;base64,%s\"", name, encoded);
    g_free(svg);
}

void write_figure(html_page *page, const chart *figure, const char *caption) {
    progress_show("drawing %s", figure->name);
    if (!chart_save(figure, page->directory)) {
        progress_clear();
        return;
    }
    if (page->has_paper_figures) {
        chart_save_for_paper(figure, page->directory);
    }
    GString *html = page->body;
    g_string_append_printf(html, "<figure id=\"s%u\">", add_section_link(page, figure->title));
    append_element(html, "h3 class=\"phone\"", figure->title);
    append_element(html, "p class=\"phone\"", figure->note ? figure->note : "");
    g_string_append(html, "<picture><source media=\"(max-width: 640px)\"");
    append_image_attribute(html, "srcset", chart_render_for_phone(figure, page->directory));
    g_string_append(html, "><img alt=\"");
    append_text(html, figure->title);
    g_string_append_c(html, '"');
    append_image_attribute(
        html, "src", read_file(intern_printf("%s/%s.svg", page->directory, figure->name), nullptr));
    g_string_append(html, "></picture>\n");
    append_element(html, "p class=\"phone\"", figure->footnote ? figure->footnote : "");
    g_string_append(html, "<figcaption>");
    append_text(html, caption);
    g_string_append_printf(html, " <span>%s.svg, .png</span></figcaption></figure>\n",
                           figure->name);
    progress_clear();
}
