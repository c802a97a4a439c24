#!/bin/sh
# Writes the generated Go or TypeScript below ROOT, which is the repository or a copy of its proto folder.
# Usage: tools/generate.sh go|typescript ROOT
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [ "$1" = go ]; then
	go build -C tools -o "$scratch/protogen" ./protogen
	cd "$2"
	"$scratch/protogen" proto/*/*.proto
else
	bin=webclient/node_modules/.bin out=$2/webclient/src/gen
	mkdir -p "$out"
	$bin/pbjs proto/playpb/play.proto --ts "$out/play.ts"
	go run ./cmd/internal/apidoc >"$scratch/openapi.json"
	$bin/openapi-typescript "$scratch/openapi.json" --output "$out/api.ts" \
		--root-types --root-types-no-schema-prefix --root-types-keep-casing --default-non-nullable=false >/dev/null
fi
