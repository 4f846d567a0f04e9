#!/bin/bash
# Runs a one-node Slurm in the current folder, until its standard input ends.
# Its argument, if any, is one more line of the configuration.
# It is the first process of new PID, network and UTS namespaces, so nothing outlives it.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

hostname localhost
ip link set lo up
# With 127.0.0.1 as its only address, Slurm's look-ups resolve nothing.
ip address add 127.0.0.2/8 dev lo

chmod 711 . # munged wants a socket that anyone could reach.
mkdir state spool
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
$*
ReturnToService=2
KillWait=10
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd.log
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=4000
PartitionName=main Nodes=ALL Default=YES
PartitionName=short Nodes=ALL
CONFIGURATION

munged --foreground --socket="$PWD/munge.socket" --key-file="$PWD/munge.key" \
  --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed" &
until [[ -S munge.socket ]]; do
  kill -0 $!
  sleep 0.05
done
slurmctld -D -c &
slurmd -D -N localhost &
until [[ $(sinfo --noheader --partition=main --format=%T) == idle ]]; do
  ((SECONDS < 90))
  sleep 0.2
done
echo ready
read -r || true
