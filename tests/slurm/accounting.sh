# The part of cluster.sh that starts slurmdbd, over a MariaDB that has only this namespace's loopback.

database=(--no-defaults --user=root --datadir="$PWD/database" --skip-name-resolve --debug-no-sync
  --innodb-log-file-size=8M --innodb-buffer-pool-size=32M --innodb-flush-log-at-trx-commit=0)
mariadb-install-db "${database[@]}" --skip-test-db >&2
mariadbd "${database[@]}" --socket="$PWD/database.socket" --bind-address=127.0.0.1 --skip-grant-tables &
until [[ -S database.socket ]]; do
  kill -0 $!
  sleep 0.1
done

(umask 177 && cat > slurmdbd.conf) <<CONFIGURATION
DbdHost=localhost
DbdAddr=127.0.0.1
DbdPort=6816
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
AccountingStoragePort=6816
AccountingStoragePass=$PWD/munge.socket
CONFIGURATION
slurmdbd -D &
until sacctmgr --immediate add cluster test &> /dev/null; do
  kill -0 $!
  sleep 0.2
done
