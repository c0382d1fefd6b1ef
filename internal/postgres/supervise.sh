# Runs its arguments, a Postgres server, until standard input closes. The other
# end of that pipe is Rung's, and the kernel closes it even after kill -9.
exec 9<&0
"$@" 9<&- &
server=$!
{ read -r _ <&9; kill -INT "$server"; } &
watcher=$!
wait "$server"
kill "$watcher" 2>/dev/null
[ -z "$SOCKET_DIR" ] || rmdir "$SOCKET_DIR"
[ -z "$SCRATCH" ] || rm -rf "$SCRATCH"
