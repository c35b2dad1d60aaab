#include "analysis/report/markup.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/quote.h"

void ht_markup(FILE *out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    for (const char *mark; (mark = strchr(format, '%'));) {
        fwrite(format, 1, (size_t)(mark - format), out);
        format = mark + 2 + strspn(mark + 1, "+.*0123456789lz");
        char conversion[16];
        snprintf(conversion, sizeof conversion, "%.*s", (int)(format - mark), mark);

        if (format[-1] == 's') {
            const size_t length = format[-2] == '*' ? (size_t)va_arg(values, int) : SIZE_MAX;
            const char *text = va_arg(values, const char *);
            char *start = ht_must(strndup(text ? text : "", length));
            ht_quote_markup(out, start);
            free(start);
        } else if (format[-1] == 'f' || format[-1] == 'g') {
            fprintf(out, conversion, va_arg(values, double));
        } else if (strcmp(conversion, "%zu") == 0) {
            fprintf(out, "%zu", va_arg(values, size_t));
        } else if (strcmp(conversion, "%lld") == 0) {
            fprintf(out, "%lld", va_arg(values, long long));
        } else if (strcmp(conversion, "%d") == 0) {
            fprintf(out, "%d", va_arg(values, int));
        } else if (format[-1] == '%') {
            fputc('%', out);
        } else {
            abort();
        }
    }
    fputs(format, out);
    va_end(values);
}

ht_label ht_spell_number(double value, int digits)
{
    ht_label label = {""};
    if (!isfinite(value))
        return label;
    if (value < 1e-6 || value >= 1e15) {
        snprintf(label.text, sizeof label.text, "%.*g", digits, value);
        return label;
    }
    const ht_label plain = ht_label_real(value, digits);
    const size_t whole = strcspn(plain.text, ".");
    for (size_t from = 0, to = 0; plain.text[from]; from++) {
        if (from > 0 && from < whole && (whole - from) % 3 == 0)
            label.text[to++] = ',';
        label.text[to++] = plain.text[from];
    }
    return label;
}

ht_label ht_spell_size(int64_t bytes)
{
    return bytes < 0 ? (ht_label){"no size"} : ht_label_bytes((uint64_t)bytes);
}

ht_label ht_spell_count(size_t count, const char *one, const char *several)
{
    ht_label label;
    snprintf(label.text, sizeof label.text, "%.20s %.26s", ht_spell_number((double)count, 1).text,
             count == 1 ? one : several);
    return label;
}

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

size_t ht_count_characters(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += !is_continuation(*text);
    return count;
}

const char *ht_skip_characters(const char *text, size_t count)
{
    while (*text && (is_continuation(*text) || count-- > 0))
        text++;
    return text;
}

char *ht_shorten(const char *text, size_t max_length)
{
    const size_t length = ht_count_characters(text), head = (max_length - 1) / 2;
    if (length <= max_length)
        return ht_format("%s", text);
    return ht_format("%.*s…%s", (int)(ht_skip_characters(text, head) - text), text,
                     ht_skip_characters(text, length - (max_length - 1 - head)));
}
