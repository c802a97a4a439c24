#!/bin/sh
# Runs every check whose tools are installed, then names the rest. With CI set, a skip is a failure.
# Usage: tools/test.sh [lint]
set -u
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Go tests add their own skips to this file, through internal/testenv.
export TILECAST_TEST_SKIPS="$scratch/skipped"

# suite NAME COMMAND...
suite() {
	name=$1
	shift
	echo "== $name"
	"$@" || echo "$name" >>"$scratch/failed"
}

# skip NAME NEED
skip() { echo "$1 (needs $2)" >>"$TILECAST_TEST_SKIPS"; }

has() { command -v "$1" >/dev/null; }

node_suite() {
	if has npm && [ -d webclient/node_modules ]; then suite "$@"; else skip "$1" "Node.js, then make tools"; fi
}

script() { npm run --prefix webclient --silent "$1"; }

# is_current LANGUAGE FOLDER generates the code again elsewhere, and compares.
is_current() {
	cp -R proto "$scratch"
	sh tools/generate.sh "$1" "$scratch" && diff -ru "$2" "$scratch/$2" && return
	echo "Run make generate."
	return 1
}

# Never from the cache, which would lose the list of skips. Tests mostly wait, so more packages run at once than there are cores.
# Vetting is part of the lint.
go_test() { go test -count=1 -vet=off -timeout 30m -p "$(($(getconf _NPROCESSORS_ONLN) + 1))" "$@"; }

# concurrent lists the packages that start a goroutine or have a lock. The driver of browsers is too slow to compile twice.
concurrent() {
	grep -rlE --include='*.go' --exclude='*_test.go' --exclude-dir=node_modules --exclude-dir=e2e --exclude-dir=browser \
		'^[[:space:]]*go [a-z]|\.Go\(|sync\.(RW)?Mutex' . | xargs -n1 dirname | sort -u | xargs go list
}

# The race detector makes these ten times slower, and they only compute.
unwatched='modernc.org/... github.com/klauspost/compress/... github.com/tetratelabs/wazero/... github.com/evanw/esbuild/...
	github.com/thesyncim/gopus/... golang.org/x/crypto/... compress/... image/...
	./proto/tile ./emuagent/mrp/internal/arm ./emuagent/mrp/internal/draw'

# race also covers the parts of serve together.
race() (
	export CGO_ENABLED=1 GORACE=atexit_sleep_ms=0
	set -- -race -short
	# Without intrinsics their atomics stay calls, which the detector must see: it would report races that are none.
	for packages in $unwatched; do set -- "$@" "-gcflags=$packages=-race=false -d=ssa/intrinsics/off"; done
	# The longest goes first.
	# shellcheck disable=SC2046 # It is a list.
	go_test "$@" ./emuagent $(concurrent) && go_test "$@" ./cmd/internal/e2e/server -run TestPlayEndsOnTheAgentsPicture
)

lint_go() { bin/golangci-lint run ./... && (cd tools && ../bin/golangci-lint run ./...); }

if [ -x bin/golangci-lint ]; then suite "Go lint" lint_go; else skip "Go lint" "make tools"; fi
suite "go.mod is tidy" go mod tidy -diff
suite "generated Go is current" is_current go proto
node_suite "generated TypeScript is current" is_current typescript webclient/src/gen
node_suite "TypeScript types" script typecheck
node_suite "TypeScript lint" script lint

if [ "${1:-}" != lint ]; then
	node_suite "TypeScript tests" script test
	# The end-to-end tests share one build.
	export TILECAST_TEST_PROGRAM="$scratch/tilecast"
	suite "Go build" go build -o "$TILECAST_TEST_PROGRAM" ./cmd/tilecast
	if has "$(go env CC)"; then
		# Each package runs once, but for the one that has tests which -short leaves out.
		# shellcheck disable=SC2046 # It is a list.
		suite "Go tests" go_test $(go list ./... | grep -vxF "$(concurrent | grep -v '/emuagent$')")
		suite "Go tests under the race detector" race
	else
		suite "Go tests" go_test ./...
		skip "Go tests under the race detector" "a C compiler"
	fi
fi

status=0
if [ -s "$scratch/skipped" ]; then
	printf '\nSkipped:\n'
	sort -u "$scratch/skipped" | sed 's/^/  /'
	[ -z "${CI:-}" ] || { echo "A skip is a failure in CI." && status=1; }
fi
if [ -s "$scratch/failed" ]; then
	printf '\nFailed:\n'
	sed 's/^/  /' "$scratch/failed"
	status=1
fi
[ $status -ne 0 ] || printf '\nAll that ran has passed.\n'
exit $status
