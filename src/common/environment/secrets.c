#include "common/environment/secrets.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"
#include "common/environment/tuning_names.h"

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define NAME_CHARACTERS ALPHANUMERIC "_-"
#define BLANKS " \t"

/* Shorter values, such as "true", turn up by chance. */
enum { MIN_KNOWN_SECRET_BYTES = 8, MIN_TOKEN_BYTES = 20 };

/* In lower case, with a '_' at each end of a word. A PSM or OPX job's key is called its UUID. */
static const char *const SECRET_PARTS[] = {"key",   "token",  "passw",   "passphrase", "secret", "credential",
                                           "auth",  "cookie", "uuid",    "jwt",        "_pass_", "_pat_",
                                           "_pwd_", "_pw_",   "sshpass", "_sig_"};
/* InfiniBand's partition and memory keys, which tune and hide nothing. */
static const char *const HARMLESS_WORDS[] = {"_pkey_", "_rkey_", "_lkey_", "_mkey_"};
/* How the tokens of GitHub, GitLab, Slack, AWS and others start, and a JSON Web Token. */
static const char *const TOKEN_STARTS[] = {"ghp_",  "gho_",  "ghs_", "ghu_", "github_pat_", "glpat-", "glcbt-",
                                           "xoxb-", "xoxp-", "sk-",  "hf_",  "AKIA",        "ASIA",   "eyJ"};
/* Launchers' options that take a name and then its value: a parameter's, or an environment variable's. */
static const char *const PARAMETER_OPTIONS[] = {"-mca", "-gmca", "-prtemca", "-pmixmca", NULL};
static const char *const VARIABLE_OPTIONS[] = {"-env", "-genv", NULL};
/* How the variables start, besides tuning variables, whose values a command may show. */
static const char *const HARMLESS_VARIABLES[] = {"PATH=",      "PATH ", "PWD=",     "LD_LIBRARY_PATH",
                                                 "LD_PRELOAD", "OMP_",  "HALFTRIP_"};

static bool is_secret_name(const char *name, size_t length)
{
    char *words = ht_format("_%.*s_", (int)length, name);
    for (char *at = words; *at; at++)
        *at = (char)(*at == '-' ? '_' : tolower((unsigned char)*at));
    for (size_t i = 0; i < HT_COUNT(HARMLESS_WORDS); i++)
        for (char *at = words; (at = strstr(at, HARMLESS_WORDS[i]));)
            memset(at, '_', strlen(HARMLESS_WORDS[i]));
    bool secret = false;
    for (size_t i = 0; i < HT_COUNT(SECRET_PARTS); i++)
        secret |= strstr(words, SECRET_PARTS[i]) != NULL;
    const bool is_working_folder = strcmp(words, "_pwd_") == 0;
    free(words);
    return secret && !is_working_folder;
}

static bool starts_assignment(const char *text)
{
    const size_t length = strspn(text, NAME_CHARACTERS);
    return length > 0 && text[length] == '=' && text[length + 1] != '=';
}

/* `quote` is the one that is open around the value, or 0. With `spaces`, a space is part of it even outside quotes. */
static const char *end_of_value(const char *at, char quote, bool spaces)
{
    char inner = 0;
    for (; *at; at++) {
        if (strncmp(at, "'\\''", 4) == 0) /* a shell's apostrophe within apostrophes */
            at += 3;
        else if (*at == '\\' && at[1])
            at++;
        else if (inner)
            inner = (char)(*at == inner ? 0 : inner);
        else if (*at == quote || (!quote && !spaces && isspace((unsigned char)*at)) ||
                 (strchr(";,&", *at) && starts_assignment(at + 1)))
            break;
        else if (strchr("'\"`(", *at))
            inner = (char)(*at == '(' ? ')' : *at);
    }
    return at;
}

/* Whether the word before `name` ends with one of `words`, which end with NULL. */
static bool follows(const char *text, const char *name, const char *const *words)
{
    while (name > text && strchr(BLANKS "'\"", name[-1]))
        name--;
    for (; *words; words++)
        if ((size_t)(name - text) >= strlen(*words) && strncmp(name - strlen(*words), *words, strlen(*words)) == 0)
            return true;
    return false;
}

/* Whether the word is a variable that is being set, and is not known to be harmless. Its name may say nothing. */
static bool sets_unknown_variable(const char *text, const char *name, size_t length)
{
    const bool starts_word = name == text || strchr(BLANKS "\n'\"`(;,=", name[-1]);
    const bool is_assignment = starts_word && name[length] == '=' && !memchr(name, '-', length);
    bool harmless = ht_has_tuning_prefix(name);
    for (size_t i = 0; i < HT_COUNT(HARMLESS_VARIABLES); i++)
        harmless |= strncmp(name, HARMLESS_VARIABLES[i], strlen(HARMLESS_VARIABLES[i])) == 0;
    return !harmless && (is_assignment || follows(text, name, VARIABLE_OPTIONS));
}

/* As in `Bearer x`, `curl -u me:x` and `sshpass -p x`. */
static bool precedes_credential(const char *text, const char *name, const char *value)
{
    const bool is_user = strncmp(name, "-u ", 3) == 0 || strncmp(name, "--user", 6) == 0;
    return strncmp(name, "Bearer ", 7) == 0 || (is_user && memchr(value, ':', strcspn(value, BLANKS))) ||
           follows(text, name, (const char *const[]){"sshpass", NULL});
}

/* Where the value starts that belongs to the word from `name` to `end`, or NULL: NAME=x, "name": x, --name x. */
static const char *value_of(const char *text, const char *name, const char *end)
{
    const char *at = end + (*end == '"' || *end == '\'');
    if (*at == '=')
        return at + 1;
    if (*at == ':')
        return at + 1 + strspn(at + 1, " ");
    const bool takes_next = *name == '-' || follows(text, name, PARAMETER_OPTIONS) ||
                            follows(text, name, VARIABLE_OPTIONS) || strncmp(name, "Bearer ", 7) == 0;
    return takes_next && strspn(at, BLANKS) > 0 ? at + strspn(at, BLANKS) : NULL;
}

/* The length of a secret that is known by its looks, or as the value of one of `known`; else 0. */
static size_t secret_length(const char *text, const char *at, const ht_words *known)
{
    for (size_t i = 0; i < known->count; i++)
        if (strncmp(at, known->items[i], strlen(known->items[i])) == 0)
            return strlen(known->items[i]);
    if (at - text >= 3 && strncmp(at - 3, "://", 3) == 0) {
        const size_t before_path = strcspn(at, " /");
        const char *sign = memrchr(at, '@', before_path);
        if (!sign && memchr(at, ':', before_path)) /* a password may hold a slash */
            sign = memrchr(at, '@', strcspn(at, " "));
        return sign ? (size_t)(sign - at) : 0;
    }
    if (at > text && isalnum((unsigned char)at[-1]))
        return 0;
    for (size_t i = 0; i < HT_COUNT(TOKEN_STARTS); i++) {
        const bool starts = strncmp(at, TOKEN_STARTS[i], strlen(TOKEN_STARTS[i])) == 0;
        if (starts && strspn(at, NAME_CHARACTERS) >= MIN_TOKEN_BYTES)
            return strspn(at, NAME_CHARACTERS ".");
    }
    return 0;
}

/* A shell may have put a variable's value into the text, without its name. */
static char *mask_bare_secrets(const char *text)
{
    ht_words known = {0};
    for (char **entry = environ; *entry; entry++) {
        const char *sign = strchr(*entry, '=');
        if (sign && strlen(sign + 1) >= MIN_KNOWN_SECRET_BYTES && is_secret_name(*entry, (size_t)(sign - *entry)))
            ht_words_add(&known, "%s", sign + 1);
    }
    ht_text masked;
    FILE *out = ht_text_open(&masked);
    for (const char *at = text; *at;) {
        const size_t length = secret_length(text, at, &known);
        if (length)
            fputs(HT_MASK, out);
        else
            fputc(*at, out);
        at += length ? length : 1;
    }
    ht_words_free(&known);
    return ht_text_close(&masked);
}

typedef enum {
    COMMAND,
    VALUE,
    VARIABLE_LIST /* a value that sets other variables, which may hold anything: only tuning is shown */
} text_kind;

static bool hides_value(text_kind kind, const char *text, const char *name, size_t length, const char *value)
{
    if (is_secret_name(name, length) || precedes_credential(text, name, value))
        return true;
    if (kind == VARIABLE_LIST)
        return name[length] == '=' && !ht_has_tuning_prefix(name);
    return kind == COMMAND && sets_unknown_variable(text, name, length);
}

static char *mask(const char *original, text_kind kind)
{
    char *text = mask_bare_secrets(original);
    ht_text masked;
    FILE *out = ht_text_open(&masked);
    char quote = 0;
    for (const char *at = text; *at;) {
        const size_t length = strspn(at, NAME_CHARACTERS);
        const char *value = length ? value_of(text, at, at + length) : NULL;
        if (value && *value && hides_value(kind, text, at, length, value)) {
            fprintf(out, "%.*s" HT_MASK, (int)(value - at), at);
            quote = (char)(at[length] == quote ? 0 : quote);
            at = end_of_value(value, quote, kind != COMMAND || at[length] == ':');
            continue;
        }
        if (*at == quote)
            quote = 0;
        else if (!quote && strchr("'\"", *at))
            quote = *at;
        const size_t plain = length ? length : *at == '\\' && at[1] ? 2 : 1;
        fwrite(at, 1, plain, out);
        at += plain;
    }
    free(text);
    return ht_text_close(&masked);
}

char *ht_mask_secrets(const char *text)
{
    return mask(text, COMMAND);
}

char *ht_mask_value(const char *name, const char *value)
{
    if (is_secret_name(name, strlen(name)))
        return ht_format(HT_MASK);
    return mask(value, strcasestr(name, "_env") ? VARIABLE_LIST : VALUE);
}
