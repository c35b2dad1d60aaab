#!/bin/bash
# Scans the links, and drains the hosts that the scan names, each with its finding as the reason.
#
#     sbatch --partition=PARTITION --nodes=3-1000 drain.sh RESULT_FOLDER MAX_HOSTS [OPTION OF links...]
#
# It needs jq, and a user who may drain nodes. If that would leave more than MAX_HOSTS drained by halftrip, it drains
# none: so many at once point to a switch or to the scan itself. It ends with the scan's status, or with 1 if it did
# not drain all that the scan named. To put a host back: scontrol update nodename=HOST state=resume
#
# With --ntasks-per-node, Slurm 22.05 would give only the least of a range of nodes.
#SBATCH --job-name=halftrip-drain
#SBATCH --exclusive
#SBATCH --time=60
#SBATCH --no-requeue
#SBATCH --mail-type=FAIL
set -euo pipefail

results=${1:?give the folder for result files} max_hosts=${2:?give the most hosts that may be drained}
shift 2
if [[ ! $max_hosts =~ ^(0|[1-9][0-9]{0,8})$ ]]; then
    echo "MAX_HOSTS must be a count, and is '$max_hosts'." >&2
    exit 2
fi
command -v jq >/dev/null || { echo "This script needs jq." >&2 && exit 1; }

# The list is new each time: Slurm remembers what is drained, and a host that was put back must not be named again.
mkdir -p "$results"
stem=$results/$(date --utc +%Y%m%dT%H%M%SZ)
status=0
halftrip run links --exclude-file "$stem.hosts" -o "$stem.jsonl" "$@" || status=$?
hosts=()
[[ ! -s $stem.hosts ]] || IFS=, read -ra hosts <"$stem.hosts" || true
((${#hosts[@]})) || exit "$status"

drained=$(sinfo --noheader --Node --states=drain --format='%N %E' | awk '$2 == "halftrip:" { print $1 }' | sort -u | wc -l)
if ((drained + ${#hosts[@]} > max_hosts)); then
    echo "Drained nothing: the scan names ${#hosts[@]} (${hosts[*]}), $drained are drained already, and the most is $max_hosts." >&2
    exit 1
fi

# The first fault that names the host, on one line.
reason_for() {
    grep -F '"finding"' "$stem.jsonl" | jq --raw-input --null-input --raw-output --arg host "$1" '
        first(inputs | fromjson? | select(.type == "finding")
            | select(.kind | IN("odd-host", "contention", "slow-uplink") | not)
            | select([.host, .from, .to, .hosts[]?] | index($host))
            | "\(.kind): \(.message)" | gsub("[[:cntrl:]\"]"; " ") | .[:200])'
}

# halftrip gives what `hostname` prints, which may have a domain that the node's name lacks.
allocated=$(scontrol show hostnames "$SLURM_JOB_NODELIST")
for host in "${hosts[@]}"; do
    node=$(grep -Fx -m1 -e "$host" -e "${host%%.*}" <<<"$allocated") || node=
    reason=$(reason_for "$host") || true
    if [[ ! $node ]]; then
        echo "Did not drain $host: no node of this job has that name." >&2
        status=1
    elif scontrol update nodename="$node" state=drain reason="halftrip: ${reason:-see $stem.jsonl}"; then
        echo "Drained $node: $reason"
    else
        status=1
    fi
done
exit "$status"
