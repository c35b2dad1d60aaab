#include "engines/mpi/library_image.h"

#include <dlfcn.h>
#include <link.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    uintptr_t inside; /* an address in the library */
    const char *bytes;
    size_t count;
    const char *after, *found;
} search;

static int search_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    search *self = context;
    const ElfW(Phdr) *first = object->dlpi_phdr, *end = first + object->dlpi_phnum;
    bool is_library = false;
    for (const ElfW(Phdr) *part = first; part < end; part++)
        is_library |= part->p_type == PT_LOAD && self->inside - (object->dlpi_addr + part->p_vaddr) < part->p_memsz;
    for (const ElfW(Phdr) *part = first; is_library && !self->found && part < end; part++) {
        const uintptr_t start = object->dlpi_addr + part->p_vaddr, stop = start + part->p_filesz,
                        from = (uintptr_t)self->after >= start ? (uintptr_t)self->after + 1 : start;
        if (part->p_type == PT_LOAD && (part->p_flags & PF_R) && from < stop)
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address */
            self->found = memmem((const void *)from, stop - from, self->bytes, self->count);
    }
    return is_library;
}

const char *ht_mpi_library_find(const char *bytes, size_t count, const char *after)
{
    /* In a program that is not position-independent, a library's function has an address in the program. */
    const void *shared = dlsym(RTLD_NEXT, "PMPI_Get_version");
    search self = {shared ? (uintptr_t)shared : (uintptr_t)PMPI_Get_version, bytes, count, .after = after};
    dl_iterate_phdr(search_object, &self);
    return self.found;
}
