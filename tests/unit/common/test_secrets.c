#include <stdlib.h>

#include "common/environment/secrets.h"
#include "support/unit.h"
#include "worker/system/tuning.h"

static void assert_masked(char *masked, const char *expected)
{
    assert_string_equal(masked, expected);
    free(masked);
}

TEST(a_command_loses_its_secrets_however_they_are_written)
{
    static const char *const CASES[][2] = {
        {"MY_TOKEN=abc halftrip run latency", "MY_TOKEN=*** halftrip run latency"},
        {"db_password='a b' x", "db_password=*** x"},
        {"API_KEY=\"a\\\" b\" x", "API_KEY=*** x"},
        {"env 'GH_PAT=a b' x", "env 'GH_PAT=***' x"},
        {"env 'PASS=it'\\''s' x", "env 'PASS=***' x"},
        {"srun --export=ALL,A_SECRET=a,b,N=2 x", "srun --export=ALL,A_SECRET=***,N=*** x"},
        {"mpirun --mca mca_base_env_list 'MY_TOKEN=abc;N=2' x",
         "mpirun --mca mca_base_env_list 'MY_TOKEN=***;N=***' x"},
        {"mpiexec -genv MY_TOKEN abc x", "mpiexec -genv MY_TOKEN *** x"},
        {"fetch --api-key abc --password=abc x", "fetch --api-key *** --password=*** x"},
        {"curl -H 'Authorization: Basic abc' x", "curl -H 'Authorization: ***' x"},
        {"send Bearer abc x", "send Bearer *** x"},
        {"post '{\"token\": \"abc\"}' x", "post '{\"token\": ***' x"},
        {"git clone https://me:p@ss@host/a@b", "git clone https://***@host/a@b"},
        {"get 'https://host/?access_token=abc&n=2'", "get 'https://host/?access_token=***&n=2'"},
        {"SSHPASS=a PGPASS=b DBPWD=c db=d x", "SSHPASS=*** PGPASS=*** DBPWD=*** db=*** x"},
        {"DB=$(echo a) DB=`echo a` x", "DB=*** DB=*** x"},
        {"srun --export=DB=a,UCX_TLS=rc x", "srun --export=DB=***,UCX_TLS=rc x"},
        {"mpirun -x DB=a --mca mca_base_env_list 'DB=a;UCX_TLS=rc'",
         "mpirun -x DB=*** --mca mca_base_env_list 'DB=***;UCX_TLS=rc'"},
        {"mpiexec -genv \"MY_TOKEN\" \"a b\" -env 'DB' 'a' x", "mpiexec -genv \"MY_TOKEN\" *** -env 'DB' *** x"},
        {"mpiexec -genv  DB  a x", "mpiexec -genv  DB  *** x"},
        {"curl -u me:a --user=me:a x", "curl -u *** --user=*** x"},
        {"sshpass -p a ssh -p 22 x", "sshpass -p *** ssh -p 22 x"},
        {"get https://me:a/b@host/db x", "get https://***@host/db x"},
        {"run ghp_0123456789abcdefghijklmn x", "run *** x"},
    };
    for (size_t i = 0; i < HT_COUNT(CASES); i++)
        assert_masked(ht_mask_secrets(CASES[i][0]), CASES[i][1]);
}

TEST(a_command_without_secrets_is_unchanged)
{
    static const char *const CASES[] = {
        "UCX_IB_PKEY=0x8001 LD_PRELOAD=a.so halftrip run latency --verify pass --sizes 1:4M -o 'it'\\''s.jsonl'",
        "mpirun --map-by ppr:1:node:PE=2 --mca btl tcp,self -x MY_TOKEN ./task-0123456789abcdefghijkl",
        "",
        "OMP_NUM_THREADS=2 PATH=/bin mpiexec -genv UCX_TLS rc -genv PATH /bin x",
        "flux run -o cpu-affinity=per-task python -u x --sizes=8 -o runs/n=2.jsonl",
        "PWD=/home/me UCX_PASSIVE=1 x \\"};
    for (size_t i = 0; i < HT_COUNT(CASES); i++)
        assert_masked(ht_mask_secrets(CASES[i]), CASES[i]);
}

TEST(a_secret_variables_value_is_masked_where_a_shell_has_put_it)
{
    setenv("DEPLOY_SECRET", "correct-horse", 1);
    assert_masked(ht_mask_value("UCX_LOG_FILE", "/logs/correct-horse.txt"), "/logs/***.txt");
    unsetenv("DEPLOY_SECRET");
}

TEST(a_list_of_variables_shows_only_the_values_that_tune)
{
    assert_masked(ht_mask_value("OMPI_MCA_mca_base_env_list", "DB=a b;UCX_TLS=rc;UCX_TOKEN=c"),
                  "DB=***;UCX_TLS=rc;UCX_TOKEN=***");
    assert_masked(ht_mask_value("I_MPI_PIN_PROCESSOR_LIST", "all:map=scatter"), "all:map=scatter");
}

static void assert_recorded(char *entry, const char *expected)
{
    ht_tuning tuning;
    ht_tuning_collect(&tuning, (char *[]){entry, NULL});
    if (tuning.count != (expected != NULL))
        fail_msg("%s is %s", entry, expected ? "left out" : "recorded");
    if (expected)
        assert_string_equal(tuning.variables[0].value, expected);
    ht_tuning_free(&tuning);
}

TEST(each_librarys_tuning_is_recorded)
{
    char *const entries[] = {"OMPI_MCA_btl=x", "UCX_TLS=x",       "FI_PROVIDER=x",      "MPICH_ASYNC_PROGRESS=x",
                             "MPIR_CVAR_A=x",  "I_MPI_FABRICS=x", "SHMEM_A=x",          "GASNET_SPAWNFN=x",
                             "UPCXX_A=x",      "UPC_A=x",         "UCX_PASSIVE=x",      "UCX_IB_PKEY=x",
                             "UCC_TLS=x",      "HCOLL_MAIN_IB=x", "PSM2_MTU=x",         "PSM3_ADDR_FMT=x",
                             "NCCL_ALGO=x",    "NCCL_IB_PKEY=x",  "UCX_IB_ADDR_TYPE=x", "UCX_RKEY_MPOOL_MAX_MD=x"};
    for (size_t i = 0; i < HT_COUNT(entries); i++)
        assert_recorded(entries[i], "x");
}

TEST(a_secret_leaves_only_its_name)
{
    char *const entries[] = {"FI_PSM2_JOB_KEY=x", "FI_PSM2_UUID=x", "UCX_Token=x",
                             "UPC_PASSWORD=x",    "UPC_DB_PASS=x",  "SHMEM_SECRET=x"};
    for (size_t i = 0; i < HT_COUNT(entries); i++)
        assert_recorded(entries[i], "***");
}

TEST(launchers_addresses_and_other_variables_are_left_out)
{
    char *const entries[] = {"HOME=x",
                             "MY_UCX_TLS=x",
                             "UCX_TLS",
                             "OMPI_MCA_orte_hnp_uri=x",
                             "OMPI_MCA_orte_precondition_transports=x",
                             "GASNET_MASTERIP=x",
                             "GASNET_SSH_SERVERS=x",
                             "FI_SOCKETS_SRC_ADDR=x",
                             "MPIR_CVAR_CH3_INTERFACE_HOSTNAME=x",
                             "I_MPI_HYDRA_HOST_FILE=x"};
    for (size_t i = 0; i < HT_COUNT(entries); i++)
        assert_recorded(entries[i], NULL);
}

TEST(variables_are_sorted_by_name_and_keep_their_whole_values)
{
    ht_tuning tuning;
    ht_tuning_collect(&tuning, (char *[]){"UCX_B=x=y", "PATH=/bin", "FI_A=", "UCX_B=again", NULL});
    assert_int_equal(tuning.count, 2);
    assert_string_equal(tuning.variables[0].name, "FI_A");
    assert_string_equal(tuning.variables[0].value, "");
    assert_string_equal(tuning.variables[1].value, "x=y");
    ht_tuning_free(&tuning);
}
