#include "common/fabric/topology_file.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

ht_status ht_wrong_line(const char *path, size_t number, ht_error *error)
{
    ht_error_prefix(error, "%.300s, line %zu: ", path, number);
    return HT_USAGE;
}

static ht_status cannot_read(const char *path, ht_error *error)
{
    return ht_fail(error, HT_USAGE, "cannot read the topology %.300s: %s", path, strerror(errno));
}

ht_status ht_topology_file_open(ht_topology_file *file, const char *path, ht_error *error)
{
    enum { FIRST_CAPACITY = 256 };
    *file = (ht_topology_file){.path = path, .buffer = ht_new(FIRST_CAPACITY, 1), .capacity = FIRST_CAPACITY};
    file->stream = fopen(path, "re");
    return file->stream ? ht_topology_file_next(file, error) : cannot_read(path, error);
}

void ht_topology_file_close(ht_topology_file *file)
{
    if (file->stream)
        fclose(file->stream);
    free(file->buffer);
}

/* A line ends with LF, CR LF or CR. */
static int next_byte(FILE *stream)
{
    const int byte = getc_unlocked(stream);
    if (byte != '\r')
        return byte;
    const int next = getc_unlocked(stream);
    if (next != '\n' && next != EOF)
        ungetc(next, stream);
    return '\n';
}

ht_status ht_topology_file_next(ht_topology_file *file, ht_error *error)
{
    size_t length = 0;
    int byte;
    file->line = NULL;
    file->number++;
    while ((byte = next_byte(file->stream)) != EOF && byte != '\n') {
        if (!byte || length == HT_MAX_LINE_MIB * HT_MIB) {
            if (byte)
                ht_error_set(error, "it is longer than %d MiB", HT_MAX_LINE_MIB);
            else
                ht_error_set(error, "it has a zero byte\n  a topology is plain text, in ASCII or UTF-8");
            return ht_wrong_line(file->path, file->number, error);
        }
        if (length + 1 == file->capacity)
            file->buffer = ht_resize(file->buffer, file->capacity *= 2, 1);
        file->buffer[length++] = (char)byte;
    }
    if (ferror(file->stream))
        return cannot_read(file->path, error);
    if (byte == EOF && length == 0)
        return HT_OK;

    while (length > 0 && isspace((unsigned char)file->buffer[length - 1]))
        length--;
    file->buffer[length] = '\0';
    file->line = file->buffer;
    if (strncmp(file->line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        file->line += strlen(BYTE_ORDER_MARK);
    file->line += strspn(file->line, " \t");
    return HT_OK;
}

static ht_status read_either_format(ht_topology_file *file, ht_topology *topology, ht_error *error)
{
    ht_status status = HT_OK;
    while (!status && file->line && (!*file->line || *file->line == '#'))
        status = ht_topology_file_next(file, error);
    if (!status && file->line)
        status =
            (ht_is_ibnetdiscover(file->line) ? ht_read_ibnetdiscover : ht_read_slurm_topology)(file, topology, error);
    if (!status && topology->host_count == 0)
        return ht_fail(error, HT_USAGE, "the topology %.300s names no host on a switch", file->path);
    return status;
}

ht_status ht_topology_read(const char *path, ht_topology **topology, ht_error *error)
{
    ht_topology_file file;
    *topology = ht_topology_new();
    ht_status status = ht_topology_file_open(&file, path, error);
    status = status ? status : read_either_format(&file, *topology, error);
    ht_topology_file_close(&file);
    if (status) {
        ht_topology_free(*topology);
        *topology = NULL;
    }
    return status;
}
