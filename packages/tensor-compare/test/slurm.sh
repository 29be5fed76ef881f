#!/usr/bin/env bash
# Runs the Slurm recipe of docs/tensor.md, as it stands there, on a real one-node cluster. Needs root, a bundled CLI,
# and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
set -euo pipefail
repository=$(cd "$(dirname "$0")/../../.." && pwd)

# The daemons listen on every address, so they get a network of their own. They end with their process namespace.
if [ "${1:-}" != --inside ]; then exec unshare --net --uts --pid --fork --kill-child --mount-proc "$0" --inside; fi
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo

work=$(mktemp -d)
trap 'status=$?; [ $status = 0 ] || tail -n 20 "$work"/*.log; rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"
mkdir bin state spool
export SLURM_CONF="$work/slurm.conf" PATH="$work/bin:$PATH"
printf '#!/bin/sh\nexec node "%s/dist/diag.js" "$@"\n' "$repository" >bin/diag
chmod +x bin/diag
echo CgroupPlugin=cgroup/v1 >cgroup.conf
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$work/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
NodeName=localhost CPUs=4
PartitionName=all Nodes=localhost Default=YES State=UP
END
mungekey --create --keyfile munge.key
munged --force --socket "$work/munge.socket" --key-file "$work/munge.key" --pid-file "$work/munged.pid" \
  --log-file "$work/munged.log" --seed-file "$work/munge.seed"
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &
timeout 60 sh -c 'until sinfo --noheader 2>/dev/null | grep -q idle; do sleep 1; done'

cp -r "$repository"/packages/cli/assets/demo/tensor/{baseline,target} .
sed -n '/^cat > compare.sbatch/,/^mkdir -p parts/p' "$repository/docs/tensor.md" >recipe.sh
status=0
timeout 300 sh recipe.sh >merged.txt || status=$?
diag tensor compare baseline target >whole.txt || true
[ "$status" = 1 ]
[ "$(ls parts | wc -l)" = 8 ]
grep -q '^The runs first diverge at attn_out' whole.txt
grep -v '^Submitted batch job' merged.txt | diff - whole.txt
echo "Eight array tasks merged into what one run prints."
