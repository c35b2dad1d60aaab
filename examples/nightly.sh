#!/bin/bash
# Scans the links every night, publishes the result for Prometheus, and says what has changed.
#
#     sbatch --partition=PARTITION --nodes=3-1000 nightly.sh RESULT_FOLDER TEXTFILE_FOLDER [OPTION OF links...]
#
# It ends with the status of `halftrip history`, so Slurm sends mail for any night that is no all-clear. It submits
# itself for the next night first. To stop it: scancel --name=halftrip-nightly
#
# With --ntasks-per-node, Slurm 22.05 would give only the least of a range of nodes.
#SBATCH --job-name=halftrip-nightly
#SBATCH --exclusive
#SBATCH --time=60
#SBATCH --no-requeue
#SBATCH --mail-type=FAIL
set -euo pipefail

results=${1:?give the folder for result files} textfiles=${2:?give the folder that node_exporter reads}
next=${NIGHTLY_BEGIN-$(date --date=tomorrow +%F)T02:00} # empty: it does not submit itself, as under scrontab
nodes=${NIGHTLY_NODES:-}                                # for the next job; by default all that are free, and 3 at least
nights=${NIGHTLY_NIGHTS:-60}                            # that the history reads

# Slurm removes its copy of this script when the job ends, but sbatch makes a new one.
if [[ $next ]]; then
    [[ $nodes ]] || nodes=3-$(sinfo --noheader --partition="$SLURM_JOB_PARTITION" --format=%D)
    sbatch --begin="$next" --partition="$SLURM_JOB_PARTITION" --nodes="$nodes" "$0" "$@"
fi
shift 2

mkdir -p "$results"
tonight=$results/$(date --utc +%Y%m%dT%H%M%SZ).jsonl
scan_status=0
halftrip run links -o "$tonight" "$@" || scan_status=$?
if [[ ! -s $tonight ]]; then
    echo "The scan left no result, so the metrics are still those of an earlier night." >&2
    exit $((scan_status ? scan_status : 1))
fi

# node_exporter reads only *.prom, and a rename within a folder is atomic: it never sees half a file.
draft=$(mktemp "$textfiles/halftrip.XXXXXX")
trap 'rm -f "$draft"' EXIT
halftrip export "$tonight" --format prometheus >"$draft"
chmod 644 "$draft"
mv "$draft" "$textfiles/halftrip.prom"

files=("$results"/*.jsonl)
halftrip history "${files[@]:$((${#files[@]} > nights ? ${#files[@]} - nights : 0))}"
exit "$scan_status"
