# Starts a Redis of docker-compose.yml: redis.sh OWN_NAME [PRIMARY]
# A sentinel has Redis write its role to role.conf, so that it comes back in that role.
set -eu
role=$(grep -s '^replicaof ' role.conf || true)
[ -e role.conf ] || [ $# -lt 2 ] || role="replicaof $2 6379"
{ cat "$(dirname "$0")/redis.conf"; echo "$role"; } > role.conf.new
mv role.conf.new role.conf
# The image's entry point drops root.
exec docker-entrypoint.sh redis-server "$PWD/role.conf" --replica-announce-ip "$1" \
    --requirepass "$REDISCLI_AUTH" --masterauth "$REDISCLI_AUTH"
