# The part of cluster.sh that starts slurmdbd, over a MariaDB that has only this namespace's loopback.

mkdir database
mariadbd --no-defaults --user=root --datadir="$PWD/database" --socket="$PWD/database.socket" \
  --bind-address=127.0.0.1 --skip-grant-tables --skip-name-resolve --innodb-log-file-size=8M \
  --innodb-buffer-pool-size=32M --innodb-flush-log-at-trx-commit=0 --debug-no-sync &
until [[ -S database.socket ]]; do
  kill -0 $!
  sleep 0.1
done

(umask 177 && cat > slurmdbd.conf) <<CONFIGURATION
DbdHost=localhost
DbdAddr=127.0.0.1
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
PidFile=$PWD/slurmdbd.pid
LogFile=$PWD/slurmdbd.log
CONFIGURATION
cat >> "$SLURM_CONF" <<CONFIGURATION
AccountingStorageHost=127.0.0.1
AccountingStoragePass=$PWD/munge.socket
CONFIGURATION
slurmdbd -D &
until sacctmgr --immediate add cluster test &> /dev/null; do
  kill -0 $!
  sleep 0.2
done
