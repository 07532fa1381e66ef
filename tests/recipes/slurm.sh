#!/usr/bin/env bash
# Runs the prolog and the periodic check under a real Slurm, on four hosts with two mock cards each.
# Usage: tests/mpi/hosts.sh with slurm.sh BUILD_FOLDER
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
build=$1 folder=/run/slurm-test
PATH=$PATH:/usr/sbin
# The mock cards are PoCL's, and munged wants a real root.
command -v slurmd munged >/dev/null && [[ ! -e /dev/nvidiactl && $(awk '{ print $3 }' /proc/self/uid_map) != 1 ]] || exit 77
on() { "$here/../mpi/hosts.sh" "$@"; }

mkdir -p $folder/{state,h{1..4}}
cd $folder
cp "$here"/../../deploy/slurm/*.sh .
ln -s "$build/tests/libmock_nvml.so" libnvidia-ml.so.1
cat >site.sh <<SITE
PATH=$folder:$build/bin:\$PATH
export SLURM_CONF=$folder/slurm.conf XDG_CACHE_HOME=$folder
ASSAY_CARDS=2 ASSAY_METRICS=$folder/\$SLURMD_NODENAME
ASSAY_FLAGS="--size=tiny --benchmark_filter=triad"
SITE
# The driver shows the one card that the prolog has left visible.
cat >assay <<ASSAY
#!/bin/sh
export LD_PRELOAD=$build/tests/libimpostor_driver.so IMPOSTOR=plain IMPOSTOR_BUS=\$((\${CUDA_VISIBLE_DEVICES:-0} + 1))
export IMPOSTOR_LOG=$folder/\$(hostname)/contexts POCL_DEVICES=basic POCL_CACHE_DIR=$folder/cache LD_LIBRARY_PATH=$folder
export MOCK_NVML="cards=2 uncorrected=0 \$(cat $folder/\$(hostname)/cards)"
case \$MOCK_NVML in *hang*) limit=10 ;; *) limit=200 ;; esac
exec $build/bin/assay "\$@" --timeout=\$limit
ASSAY
chmod +x assay
touch h{1..4}/cards

mungekey --create --keyfile=key
for card in 0 1; do mknod card$card c 1 3; done
echo "Name=gpu File=$folder/card[0-1]" >gres.conf
echo CgroupPlugin=cgroup/v1 >cgroup.conf
printf '%s\n' ClusterName=test SlurmctldHost=h1 SlurmUser=root AuthInfo=socket=$folder/munge MailProg=/bin/true \
  StateSaveLocation=$folder/state SlurmdSpoolDir=$folder/%n/spool SlurmdPidFile=$folder/%n/pid SlurmctldPidFile=$folder/pid \
  SlurmdLogFile=$folder/%n/log SlurmctldLogFile=$folder/log ProctrackType=proctrack/linuxproc TaskPlugin=task/none \
  SelectType=select/cons_tres SlurmdParameters=config_overrides GresTypes=gpu JobRequeue=0 MessageTimeout=60 \
  Prolog=$folder/prolog.sh PrologFlags=Alloc HealthCheckProgram=$folder/periodic-check.sh HealthCheckInterval=3600 \
  "NodeName=h[1-4] CPUs=2 Gres=gpu:2" "PartitionName=all Nodes=ALL Default=YES" >slurm.conf
export SLURM_CONF=$folder/slurm.conf
on h1 munged --force --key-file=$folder/key --socket=$folder/munge --pid-file=$folder/munge.pid \
  --log-file=$folder/munge.log --seed-file=$folder/munge.seed
on h1 slurmctld
for host in h{1..4}; do on "$host" slurmd; done

reason() { on h1 sinfo --noheader --nodes="$1" --format=%E; }
job_runs() { on h1 timeout 200 srun --nodelist="$1" "${@:2}" true; }
expect() {
  "${@:2}" && return
  echo "failed: $1" && on h1 sinfo --Node --format="'%N %T %E'" && tail -n 20 log h?/log
  exit 1
}
drains() {
  for _ in {1..100}; do
    [[ $(reason "$1") == *"$2"* ]] && return
    sleep 0.5
  done
  return 1
}
# slurmd runs the periodic check when it starts.
for host in h{1..4}; do
  expect "$host is checked" timeout 100 sh -c "until [ -f $host/assay-periodic-check.prom ]; do sleep 0.2; done"
done
echo "1:pending=1 rows=1" >h2/cards
echo processes=1 >h3/cards
echo 0:uncorrected=hang >h4/cards

expect "a job without cards starts" job_runs h1
expect "and no card is tested for it" test ! -e h1/contexts
expect "a job starts on a sound card" job_runs h1 --gres=gpu:1
expect "which alone is tested" test "$(sort -u h1/contexts)" = 1
expect "a job starts on a busy card" job_runs h3 --gres=gpu:1
expect "which is not touched" test ! -e h3/contexts
expect "a job starts beside a sick card" job_runs h2 --gres=gpu:1

job_runs h4 --gres=gpu:1 &
expect "a hung card drains its host" drains h4 "0000:01:00.0: its driver gave no answer"
on h2 "pkill --ns \$\$ --nslist net -x slurmd; while pgrep --ns \$\$ --nslist net -x slurmd; do sleep 0.2; done; slurmd" >/dev/null
expect "the periodic check finds the sick card" drains h2 "0000:02:00.0 mock-1: a memory row is waiting"
echo "pending=1 rows=1" >h1/cards
job_runs h1 --gres=gpu:1 &
expect "a sick card drains its host" drains h1 "0000:01:00.0: a memory row is waiting"
expect "a busy card does not" test "$(reason h3)" = none
expect "Prometheus is told" grep -q '^assay_health{check="health",verdict="unhealthy"} 1' h1/assay-prolog.prom
