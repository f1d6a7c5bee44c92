# Starts a sentinel of docker-compose.yml. It keeps what it learns in its file, so that is written once.
set -eu
[ -e sentinel.conf ] || cat > sentinel.conf <<END
requirepass $REDISCLI_AUTH
sentinel resolve-hostnames yes
sentinel announce-hostnames yes
sentinel monitor skillrail redis 6379 2
sentinel auth-pass skillrail $REDISCLI_AUTH
sentinel down-after-milliseconds skillrail 5000
sentinel failover-timeout skillrail 20000
END
exec docker-entrypoint.sh redis-server "$PWD/sentinel.conf" --sentinel
