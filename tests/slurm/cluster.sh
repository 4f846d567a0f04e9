#!/bin/bash
# Runs a Slurm in the current folder, until its standard input ends. Its arguments are more lines of
# the configuration, and the names of the nodes. The login node is localhost.
# It is the first process of new PID, network and UTS namespaces, so nothing outlives it.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

setting=$1
shift
hostname localhost
ip link set lo up
# With 127.0.0.1 as its only address, Slurm's look-ups resolve nothing.
ip address add 127.0.0.2/8 dev lo

chmod 711 . # munged wants a socket that anyone could reach.
mkdir state
(umask 377 && head -c 128 /dev/urandom > munge.key)
export SLURM_CONF=$PWD/slurm.conf
cat > "$SLURM_CONF" <<CONFIGURATION
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
MessageTimeout=60
BatchStartTimeout=120
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
MaxArraySize=3
$setting
ReturnToService=2
KillWait=10
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool-%n
TmpFS=$PWD/spool-%n
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd-%n.pid
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd-%n.log
$(port=6818 && for node; do
  echo "NodeName=$node NodeAddr=127.0.0.1 Port=$((port++)) CPUs=8 RealMemory=4000"
done)
PartitionName=main Nodes=ALL Default=YES
PartitionName=short Nodes=ALL
CONFIGURATION

munged --foreground --socket="$PWD/munge.socket" --key-file="$PWD/munge.key" \
  --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed" &
until [[ -S munge.socket ]]; do
  kill -0 $!
  sleep 0.05
done
if [[ $setting == *accounting_storage/slurmdbd* ]]; then
  source "$(dirname "$0")/accounting.sh"
fi
slurmctld -D -c &
echo "127.0.0.1 localhost $*" > hosts
mount --bind hosts /etc/hosts # In this mount namespace alone.
for node; do
  if [[ $node == localhost ]]; then
    slurmd -D -N localhost &
    continue
  fi
  # A name and processes of its own, which no other node sees.
  unshare --uts --pid --fork --mount-proc \
    bash -c 'hostname "$0"; slurmd -D -N "$0" & wait' "$node" &
done
until [[ $(sinfo --noheader --partition=main --format=%T | sort -u) == idle ]]; do
  ((SECONDS < 90))
  sleep 0.2
done
echo ready
read -r || true
