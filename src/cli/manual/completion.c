/*
 * The completion scripts. complete.sh reads a command line, in the language that bash and zsh share, with tables that
 * are printed here. complete.bash and complete.zsh each take it in, and hand its answer to their shell.
 */
#include <string.h>

#include "cli/manual/manual.h"
#include "cli/manual/template.h"
#include "worker/compat/classic.h"
#include "worker/options.h"

static const unsigned char SHARED[] = {
#include "cli/manual/complete.sh.inc"
};
static const unsigned char BASH[] = {
#include "cli/manual/complete.bash.inc"
};
static const unsigned char ZSH[] = {
#include "cli/manual/complete.zsh.inc"
};

static const struct {
    const char *name;
    const unsigned char *text;
} SHELLS[] = {[HT_SHELL_BASH] = {"bash", BASH}, [HT_SHELL_ZSH] = {"zsh", ZSH}};
const ht_names HT_SHELL_NAMES = HT_NAMES(SHELLS);

/* An element of an array, as 'word:description'. Backquotes, which would look like commands to a linter, are left out.
 */
static void print_offer(const char *word, const char *description, FILE *out)
{
    fprintf(out, "        '%s%s", word, description ? ":" : "");
    for (const char *at = description ? description : ""; *at; at++) {
        if (*at == '\'')
            fputs("'\\''", out);
        else if (*at != '`')
            fputc(*at, out);
    }
    fputs("'\n", out);
}

static void print_names(const ht_names *names, FILE *out)
{
    for (size_t row = 0; names && row < names->count; row++)
        if (ht_name(names, row))
            print_offer(ht_name(names, row), names == &HT_TEST_NAMES ? HT_TESTS[row].summary : NULL, out);
}

static void open_row(const char *place, FILE *out)
{
    fprintf(out, "    %s) offers+=(\n", place);
}

static void close_row(FILE *out)
{
    fputs("    ) ;;\n", out);
}

static void print_words(const ht_command *const *commands, FILE *out)
{
    open_row("halftrip", out);
    for (const ht_command *const *command = commands; *command; command++)
        print_offer((*command)->name, (*command)->summary, out);
    close_row(out);

    open_row("test", out);
    print_names(&HT_TEST_NAMES, out);
    close_row(out);

    ht_words classic = {0};
    ht_classic_names(&classic);
    open_row("as", out);
    print_names(&(ht_names){classic.items, classic.count, sizeof *classic.items}, out);
    close_row(out);
    ht_words_free(&classic);

    for (; *commands; commands++) {
        if ((*commands)->takes_files) {
            fprintf(out, "    %s) kind=files ;;\n", (*commands)->name);
        } else if ((*commands)->words) {
            open_row((*commands)->name, out);
            print_names((*commands)->words, out);
            close_row(out);
        }
    }
}

static void print_flags(const char *place, const ht_flags *flags, bool (*wanted)(const char *name), FILE *out)
{
    open_row(place, out);
    for (const ht_flag *flag = flags->rows; flag < flags->rows + flags->count; flag++) {
        if (wanted && !wanted(flag->name))
            continue;
        print_offer(flag->name, flag->help, out);
        if (flag->alias)
            print_offer(flag->alias, flag->help, out);
    }
    close_row(out);
}

static void print_options(const ht_command *const *commands, FILE *out)
{
    print_flags("test", &HT_OPTIONS, NULL, out);
    print_flags("as", &HT_OPTIONS, ht_classic_shares_option, out);
    for (; *commands; commands++)
        if ((*commands)->flags.count > 0)
            print_flags((*commands)->name, &(*commands)->flags, NULL, out);
}

/* The help's word for a value says what it is. */
static const char *kind_of(const ht_flag *flag)
{
    static const struct {
        const char *word, *kind;
    } KINDS[] = {{"FILE", "files"}, {"DIR", "folders"}, {"FOLDER", "folders"}, {"COMMAND", "programs"}, {",", "pair"}};
    for (size_t i = 0; i < HT_COUNT(KINDS); i++)
        if (strstr(flag->value, KINDS[i].word))
            return KINDS[i].kind;
    return "words";
}

static void print_values_of(const char *place, const ht_flags *flags, FILE *out)
{
    for (const ht_flag *flag = flags->rows; flag < flags->rows + flags->count; flag++) {
        if (!flag->value)
            continue;
        fprintf(out, "    %s:%s", place, flag->name);
        if (flag->alias)
            fprintf(out, " | %s:%s", place, flag->alias);
        fprintf(out, ") kind=%s", kind_of(flag));
        if (flag->choices || flag->hints) {
            fputs(" offers=(\n", out);
            print_names(flag->choices ? flag->choices : flag->hints, out);
            close_row(out);
        } else {
            fputs(" ;;\n", out);
        }
    }
}

static void print_values(const ht_command *const *commands, FILE *out)
{
    print_values_of("test", &HT_OPTIONS, out);
    for (; *commands; commands++)
        print_values_of((*commands)->name, &(*commands)->flags, out);
}

static void print_places(const ht_command *const *commands, FILE *out)
{
    for (; *commands; commands++)
        fprintf(out, "    %s) places=(%s%s) ;;\n", (*commands)->name, (*commands)->name,
                (*commands)->takes_test ? " test" : "");
}

/* The set of engines that the worker of `engine` has, or 0 if an earlier engine has the same worker. */
static uint64_t engines_beside(size_t engine)
{
    uint64_t engines = 0;
    for (size_t other = 1; other < HT_ENGINE_NAMES.count; other++)
        if (strcmp(HT_ENGINES[other].worker, HT_ENGINES[engine].worker) == 0)
            engines |= HT_BIT(other);
    return engines & (HT_BIT(engine) - 1) ? 0 : engines;
}

static void print_engines(const ht_command *const *commands, FILE *out)
{
    (void)commands;
    for (size_t engine = 1; engine < HT_ENGINE_NAMES.count; engine++)
        if (engines_beside(engine))
            fprintf(out, "    %s) engines=(%s) ;;\n", HT_ENGINES[engine].worker,
                    ht_names_join(&HT_ENGINE_NAMES, engines_beside(engine), " ").text);
}

static void print_programs(const ht_command *const *commands, FILE *out)
{
    (void)commands;
    fputs("halftrip", out);
    for (size_t engine = 1; engine < HT_ENGINE_NAMES.count; engine++)
        if (engines_beside(engine))
            fprintf(out, " %s", HT_ENGINES[engine].worker);
}

static void print_shared(const ht_command *const *commands, FILE *out)
{
    static const ht_blank BLANKS[] = {{"    # @WORDS@\n", print_words},     {"    # @OPTIONS@\n", print_options},
                                      {"    # @VALUES@\n", print_values},   {"    # @PLACES@\n", print_places},
                                      {"    # @ENGINES@\n", print_engines}, {0}};
    ht_template_fill(SHARED, BLANKS, commands, out);
}

void ht_manual_completion(const ht_command *const *commands, ht_shell shell, FILE *out)
{
    static const ht_blank BLANKS[] = {{"# @SHARED@\n", print_shared}, {"@PROGRAMS@", print_programs}, {0}};
    ht_template_fill(SHELLS[shell].text, BLANKS, commands, out);
}
