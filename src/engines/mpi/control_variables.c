#include "engines/mpi/control_variables.h"

#include <mpi.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#ifdef HT_SIMGRID /* which has no MPI_T */

ht_cvar ht_cvar_find(const char *format, ...)
{
    return HT_NO_CVAR;
}
int ht_cvar_number(ht_cvar variable)
{
    return 0;
}
char *ht_cvar_text(ht_cvar variable)
{
    return ht_format("%s", "");
}
char *ht_cvar_description(ht_cvar variable)
{
    return ht_format("%s", "");
}
void ht_cvar_value_names(ht_cvar variable, ht_words *names)
{
}
bool ht_mpi_overrides_add(ht_mpi_overrides *overrides, ht_cvar variable, int value)
{
    return false;
}
void ht_mpi_overrides_apply(const ht_mpi_overrides *overrides, bool in_force)
{
}
void ht_mpi_overrides_free(ht_mpi_overrides *overrides)
{
}

#else

enum { NAME_BYTES = 256, DESCRIPTION_BYTES = 8192 };

typedef struct {
    char name[NAME_BYTES], description[DESCRIPTION_BYTES];
    MPI_Datatype type;
    MPI_T_enum values;
} information;

typedef struct ht_override {
    MPI_T_cvar_handle handle;
    int own, value;
} override;

/* Open MPI leaves gaps among its variables' numbers. */
static bool inform(ht_cvar variable, information *about)
{
    int name_bytes = sizeof about->name, description_bytes = sizeof about->description, verbosity = 0, bound_to = 0,
        scope = 0;
    about->description[0] = '\0';
    return MPI_T_cvar_get_info(variable, about->name, &name_bytes, &verbosity, &about->type, &about->values,
                               about->description, &description_bytes, &bound_to, &scope) == MPI_SUCCESS;
}

/* MPI_T_cvar_get_index would need MPI 3.1. */
ht_cvar ht_cvar_find(const char *format, ...)
{
    char name[NAME_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);

    int count = 0, provided = 0;
    if (MPI_T_cvar_get_num(&count) != MPI_SUCCESS && MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) == MPI_SUCCESS)
        MPI_T_cvar_get_num(&count);
    information about;
    for (ht_cvar variable = 0; variable < count; variable++)
        if (inform(variable, &about) && strcmp(about.name, name) == 0)
            return variable;
    return HT_NO_CVAR;
}

/* The caller frees the value, which is zeroed where it cannot be read. */
static void *read_value(ht_cvar variable, bool *is_text)
{
    information about;
    MPI_T_cvar_handle handle;
    int count = 0;
    *is_text = true;
    if (variable == HT_NO_CVAR || !inform(variable, &about) ||
        MPI_T_cvar_handle_alloc(variable, NULL, &handle, &count) != MPI_SUCCESS)
        return ht_new(1, sizeof(int64_t));
    *is_text = about.type == MPI_CHAR;
    void *value = ht_new((size_t)count + 1, sizeof(int64_t));
    MPI_T_cvar_read(handle, value);
    MPI_T_cvar_handle_free(&handle);
    return value;
}

int ht_cvar_number(ht_cvar variable)
{
    bool is_text = false;
    int *value = read_value(variable, &is_text);
    const int number = *value;
    free(value);
    return number;
}

char *ht_cvar_text(ht_cvar variable)
{
    bool is_text = false;
    void *value = read_value(variable, &is_text);
    char *text = is_text ? ht_format("%s", (char *)value) : ht_format("%d", *(int *)value);
    free(value);
    return text;
}

char *ht_cvar_description(ht_cvar variable)
{
    information about;
    return ht_format("%s", inform(variable, &about) ? about.description : "");
}

void ht_cvar_value_names(ht_cvar variable, ht_words *names)
{
    information about;
    int count = 0, name_bytes = NAME_BYTES;
    char name[NAME_BYTES];
    if (!inform(variable, &about) || about.values == MPI_T_ENUM_NULL ||
        MPI_T_enum_get_info(about.values, &count, name, &name_bytes) != MPI_SUCCESS)
        return;
    for (int item = 0, value = 0; item < count; item++) {
        name_bytes = NAME_BYTES;
        if (MPI_T_enum_get_item(about.values, item, &value, name, &name_bytes) != MPI_SUCCESS || value != item)
            return;
        ht_words_add(names, "%s", name);
    }
}

bool ht_mpi_overrides_add(ht_mpi_overrides *overrides, ht_cvar variable, int value)
{
    override added = {.value = value};
    int count = 0, taken = -1;
    if (variable == HT_NO_CVAR || MPI_T_cvar_handle_alloc(variable, NULL, &added.handle, &count) != MPI_SUCCESS)
        return false;
    MPI_T_cvar_read(added.handle, &added.own);
    MPI_T_cvar_write(added.handle, &value);
    MPI_T_cvar_read(added.handle, &taken);
    MPI_T_cvar_write(added.handle, &added.own);
    *(overrides->items[overrides->count++] = ht_new(1, sizeof added)) = added;
    return taken == value;
}

void ht_mpi_overrides_apply(const ht_mpi_overrides *overrides, bool in_force)
{
    for (size_t i = 0; i < overrides->count; i++) {
        const override *item = overrides->items[i];
        MPI_T_cvar_write(item->handle, in_force ? &item->value : &item->own);
    }
}

void ht_mpi_overrides_free(ht_mpi_overrides *overrides)
{
    while (overrides->count > 0) {
        override *item = overrides->items[--overrides->count];
        MPI_T_cvar_handle_free(&item->handle);
        free(item);
    }
}

#endif
