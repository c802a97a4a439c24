#!/bin/sh
# Plays one ROM through `serve` with sound, and prints the bytes, CPU and memory of a minute's play.
# A first visit gets past the menus, and the measured one goes on from there. It never presses Start,
# which would pause. It needs Linux and curl.
#
#	console.sh TILECAST ROM LAST.png [FLAGS OF play...]
set -eu
tilecast=$1 rom=$2 png=$3
shift 3
seconds=60
work=$(mktemp -d)
mkdir "$work/games"
cp "$rom" "$work/games"
"$tilecast" serve --listen 127.0.0.1:0 --data "$work/data" --games "$work/games" --log-level warn >"$work/out" &
server=$!
trap 'kill $server; wait $server; rm -r "$work"' EXIT

until url=$(sed -n 's/.*Play at //p' "$work/out") && [ -n "$url" ] && curl -sf -o /dev/null "$url/healthz"; do
	kill -0 $server
	sleep 0.2
done
game=$(curl -sf "$url/api/v1/games" | grep -o '"id":"[^"]*' | cut -d'"' -f4 | grep -vx -e demo -e flash)
curl -sf -o /dev/null -H 'Content-Type: application/json' -d '{"name":"bench","password":"only for a minute"}' "$url/api/v1/signup"
play() {
	"$tilecast" play --server "$url" --game "$game" --user bench --password 'only for a minute' "$@"
}

awk 'BEGIN {
	print "2000 down softleft\n2120 up softleft"
	for (t = 3000; t < 14000; t += 500) print t " down select\n" t + 120 " up select"
	print "14000 down right"
}' >"$work/menus"
# A direction is always held, and A or B is tapped with each.
awk -v end=${seconds}000 'function random(n) { seed = seed * 16807 % 2147483647; return seed % n }
BEGIN {
	seed = 1
	split("left right left right right up", directions)
	for (t = 0; t < end; t += held) {
		held = 200 + random(600); direction = directions[1 + random(6)]; button = random(2) ? "select" : "5"
		print t " down " direction "\n" t + 20 " down " button "\n" t + 140 " up " button "\n" t + held " up " direction
	}
}' >"$work/play"
play --seconds 18 --keys "$work/menus" >/dev/null

# Fields 14 to 17 are the CPU time of a process and of its children that have ended, in hundredths of a second.
ticks() { awk '{ print $14 + $15, $16 + $17 }' /proc/$server/stat; }
memory() { awk '/^Rss:/ { all = $2 } /^Anonymous:/ { own = $2 } END { printf "%.0f MB resident, %.0f of them its own", all * 0.001024, own * 0.001024 }' "/proc/$1/smaps_rollup"; }
# A new server tries its games in the background, which is no part of playing.
for _ in $(seq 120); do
	before=$(ticks)
	sleep 2
	[ "$before" != "$(ticks)" ] || break
done
before=$(ticks)
play --seconds $seconds --keys "$work/play" --png "$png" --json "$@" >"$work/report" &
player=$!
sleep $((seconds - 2))
echo "server:        $(memory $server)"
echo "core:          $(memory "$(cat /proc/$server/task/*/children | tr -d ' ')")"
wait $player
sleep 1
echo "$before $(ticks)" | awk -v s=$seconds '{ printf "CPU:           %.1f%% of one processor: server %.1f%%, core %.1f%%\n", ($3 + $4 - $1 - $2) / s, ($3 - $1) / s, ($4 - $2) / s }'
cat "$work/report"
awk -v s=$seconds 'function field(name) { match($0, "\"" name "\":"); return substr($0, RSTART + RLENGTH) + 0 }
{
	printf "down:          %.2f KB/s on the wire, with %.1f changed frames a second\n", field("wire_bytes_down") / s / 1000, field("frames") / s
	if (field("speed") < 0.99 || field("last_frame_ms") < (s - 1) * 1000) {
		print "That does not count: the game ran slow, or came to a stop. Try again."
		exit 1
	}
}' "$work/report"
