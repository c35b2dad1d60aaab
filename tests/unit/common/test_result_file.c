#include <sys/stat.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/files/result_file.h"
#include "support/unit.h"

#define OLD_LINE "{\"type\":\"run\"}\n"
#define END_LINE "{\"type\":\"end\",\"complete\":true}\n"

static const ht_record END = {.type = HT_RECORD_END, .as.end = {.complete = true}};
static char folder[] = "result-file-XXXXXX";
static ht_error error;

__attribute__((constructor)) static void enter_own_folder(void)
{
    if (!mkdtemp(folder) || chdir(folder) != 0)
        abort();
}

__attribute__((destructor)) static void remove_own_folder(void)
{
    unlink("file");
    unlink("link");
    if (chdir("..") != 0 || rmdir(folder) != 0)
        _exit(1); /* a file was left beside the result file */
}

static void start_with(const char *text)
{
    FILE *file = ht_must(fopen("file", "w"));
    fputs(text, file);
    fclose(file);
}

static const char *contents(void)
{
    static char text[1024];
    FILE *file = ht_must(fopen("file", "r"));
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static ht_sink *opened(const char *path, ht_file_mode mode)
{
    ht_sink *sink = NULL;
    assert_int_equal(ht_result_file_open(path, mode, &sink, &error), HT_OK);
    return sink;
}

static void end_and_close(ht_sink *sink)
{
    assert_int_equal(sink->write(sink, &END, &error), HT_OK);
    assert_int_equal(sink->close(sink, &error), HT_OK);
}

TEST(a_new_file_has_each_line_as_soon_as_it_is_written)
{
    for (ht_file_mode mode = HT_FILE_NEW; mode <= HT_FILE_REPLACE; mode++) {
        unlink("file");
        ht_sink *sink = opened("file", mode);
        assert_int_equal(sink->write(sink, &END, &error), HT_OK);
        assert_string_equal(contents(), END_LINE);
        end_and_close(sink);
        assert_string_equal(contents(), END_LINE END_LINE);
    }
}

TEST(an_existing_file_is_refused_and_left_alone)
{
    start_with(OLD_LINE);
    assert_int_equal(ht_result_file_open("file", HT_FILE_NEW, &(ht_sink *){NULL}, &error), HT_FAILED);
    assert_contains(error.message, "--force");
    assert_string_equal(contents(), OLD_LINE);
}

TEST(a_launch_that_measures_nothing_replaces_nothing)
{
    start_with(OLD_LINE);
    end_and_close(opened("file", HT_FILE_REPLACE));
    assert_string_equal(contents(), OLD_LINE);
}

TEST(the_first_measured_point_replaces_a_file_through_a_link_and_keeps_its_mode)
{
    start_with(OLD_LINE);
    assert_int_equal(chmod("file", 0640), 0);
    assert_int_equal(symlink("file", "link"), 0);
    ht_sink *sink = opened("link", HT_FILE_REPLACE);
    ht_record point = ht_record_blank(HT_RECORD_POINT);
    assert_int_equal(sink->write(sink, &point, &error), HT_OK);
    assert_string_equal(contents(), OLD_LINE);
    point.as.point.time_ns = 1.5;
    assert_int_equal(sink->write(sink, &point, &error), HT_OK);
    end_and_close(sink);

    assert_string_equal(contents(), "{\"type\":\"point\"}\n{\"type\":\"point\",\"time_ns\":1.5}\n" END_LINE);
    struct stat file;
    assert_int_equal(stat("file", &file), 0);
    assert_int_equal(file.st_mode & 0777, 0640);
}

TEST(an_appended_launch_starts_on_its_own_line_even_after_a_torn_one)
{
    start_with(OLD_LINE "{\"type\":\"poi");
    end_and_close(opened("file", HT_FILE_APPEND));
    assert_contains(contents(), OLD_LINE "{\"type\":\"poi\n{\"type\":\"end\"");
}

TEST(a_file_in_use_is_refused_unless_both_append)
{
    for (ht_file_mode first = HT_FILE_NEW; first <= HT_FILE_APPEND; first++) {
        for (ht_file_mode second = HT_FILE_NEW; second <= HT_FILE_APPEND; second++) {
            unlink("file");
            ht_sink *sink = opened("file", first), *other = NULL;
            const bool both_append = first == HT_FILE_APPEND && second == HT_FILE_APPEND;
            assert_int_equal(ht_result_file_open("file", second, &other, &error), both_append ? HT_OK : HT_FAILED);
            if (other)
                other->close(other, &error);
            else
                assert_contains(error.message, "another job");
            end_and_close(sink);
        }
    }
}

TEST(records_that_somebody_has_erased_fail_the_launch)
{
    for (ht_file_mode mode = HT_FILE_NEW; mode <= HT_FILE_APPEND; mode++) {
        for (int removed = 0; removed <= 1; removed++) {
            unlink("file");
            ht_sink *sink = opened("file", mode);
            assert_int_equal(sink->write(sink, &END, &error), HT_OK);
            assert_int_equal(removed ? unlink("file") : truncate("file", 0), 0);
            assert_int_equal(sink->close(sink, &error), HT_FAILED);
            assert_contains(error.message, "changed or removed");
        }
    }
}

TEST(a_prepared_record_is_not_in_the_file_until_it_is_written)
{
    unlink("file");
    ht_sink *sink = opened("file", HT_FILE_NEW);
    char *lines = sink->prepare_last(sink, &END);
    assert_string_equal(contents(), "");
    sink->write_last(sink, lines);
    assert_string_equal(contents(), END_LINE);
    free(lines);
    sink->close(sink, &error);
}

TEST(an_unwritable_path_fails_when_it_is_opened)
{
    assert_int_equal(ht_result_file_open("absent/file", HT_FILE_NEW, &(ht_sink *){NULL}, &error), HT_FAILED);
    assert_contains(error.message, "absent/file: No such file");
}

TEST(a_full_disk_fails_the_write_and_names_the_file)
{
    ht_sink *sink = opened("/dev/full", HT_FILE_NEW);
    assert_int_equal(sink->write(sink, &END, &error), HT_FAILED);
    assert_contains(error.message, "/dev/full: No space left");
    sink->close(sink, &error);
}
