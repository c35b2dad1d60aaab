/* The memory that is left, from trees of the files that Linux shows. */
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/base/alloc.h"
#include "support/unit.h"
#include "worker/system/limits.h"

#define V1 "sys/fs/cgroup/memory/"
#define V2 "sys/fs/cgroup/"
#define V1_UNLIMITED "9223372036854771712\n"

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

/* `files` are paths and their contents in turn, up to NULL. */
static uint64_t read_tree(uint64_t (*reader)(const char *root), const char *const *files)
{
    char *root = ht_format("%s/halftrip-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    assert_non_null(mkdtemp(root));
    for (; *files; files += 2) {
        char *path = ht_format("%s/%s", root, files[0]);
        for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
            *slash = '\0';
            mkdir(path, 0700);
        }
        FILE *file = ht_must(fopen(path, "w"));
        fputs(files[1], file);
        fclose(file);
        free(path);
    }
    const uint64_t left = reader(root);
    assert_int_equal(nftw(root, remove_one, 8, FTW_DEPTH | FTW_PHYS), 0);
    free(root);
    return left;
}

#define LEFT(reader, ...) read_tree(reader, (const char *const[]){__VA_ARGS__, NULL})
#define CGROUP_LEFT(groups, ...) LEFT(ht_cgroup_memory_left, "proc/self/cgroup", groups, __VA_ARGS__)

/* clang-format off */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma) */
TEST(version_2_takes_the_tightest_ancestor_and_counts_file_caches_as_free)
{
    const uint64_t left = CGROUP_LEFT("0::/system.slice/job_7/step_0/task_0\n",
        V2 "system.slice/memory.max", "9000\n",
        V2 "system.slice/memory.current", "4000\n",
        V2 "system.slice/job_7/memory.max", "5000\n",
        V2 "system.slice/job_7/memory.current", "3000\n",
        V2 "system.slice/job_7/memory.stat", "anon 1500\nfile 1500\nshmem 300\ninactive_file 1000\nactive_file 200\n",
        V2 "system.slice/job_7/step_0/task_0/memory.max", "max\n",
        V2 "system.slice/job_7/step_0/task_0/memory.current", "100\n",
        V2 "system.slice/job_8/memory.max", "1\n");
    assert_int_equal(left, 5000 - (3000 - 1000 - 200));
}

TEST(version_1_follows_the_memory_controllers_group_and_its_totals)
{
    const uint64_t left = CGROUP_LEFT("5:cpu,cpuacct:/other\n4:memory:/slurm/job_7\n1:name=systemd:/other\n0::/\n",
        V1 "memory.limit_in_bytes", V1_UNLIMITED,
        V1 "memory.usage_in_bytes", "900000\n",
        V1 "other/memory.limit_in_bytes", "1\n",
        V1 "slurm/job_7/memory.limit_in_bytes", "8000\n",
        V1 "slurm/job_7/memory.usage_in_bytes", "3000\n",
        V1 "slurm/job_7/memory.stat", "inactive_file 1\nactive_file 2\ntotal_inactive_file 500\ntotal_active_file 40\n");
    assert_int_equal(left, 8000 - (3000 - 500 - 40));
}
/* clang-format on */

TEST(a_container_shows_its_own_group_at_the_mount)
{
    assert_int_equal(CGROUP_LEFT("0::/\n", V2 "memory.max", "700\n", V2 "memory.current", "200\n"), 500);
    assert_int_equal(CGROUP_LEFT("4:memory:/docker/ab12\n", V1 "memory.limit_in_bytes", "700\n"), 700);
}

TEST(a_group_that_is_over_its_limit_has_nothing_left)
{
    assert_int_equal(CGROUP_LEFT("0::/a\n", V2 "a/memory.max", "700\n", V2 "a/memory.current", "701\n"), 0);
}

TEST(what_cannot_be_read_is_no_limit)
{
    assert_int_equal(CGROUP_LEFT("0::/a\n", V2 "a/memory.max", "max\n", V2 "a/memory.current", "1\n"), UINT64_MAX);
    assert_int_equal(CGROUP_LEFT("\nnonsense\n3:memory\n", V2 "memory.max", "1\n"), UINT64_MAX);
    assert_int_equal(LEFT(ht_cgroup_memory_left, "empty", ""), UINT64_MAX);
    assert_int_equal(LEFT(ht_node_memory_left, "proc/meminfo", "MemTotal: 9 kB\n"), UINT64_MAX);
}

TEST(a_node_has_what_linux_calls_available)
{
    const char *meminfo = "MemTotal:       900 kB\nMemFree:        100 kB\nMemAvailable:   700 kB\n";
    assert_int_equal(LEFT(ht_node_memory_left, "proc/meminfo", meminfo), 700 * 1024);
}
/* NOLINTEND(bugprone-suspicious-missing-comma) */
