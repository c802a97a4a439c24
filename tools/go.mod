module github.com/tilecast/tilecast/tools

go 1.26.0

require (
	github.com/bufbuild/protocompile v0.14.1
	github.com/hajimehoshi/bitmapfont/v3 v3.2.0
	golang.org/x/image v0.20.0
	golang.org/x/text v0.41.0
	google.golang.org/protobuf v1.36.12
)

require (
	github.com/pierrec/lz4/v4 v4.1.21 // indirect
	github.com/stretchr/testify v1.12.1 // indirect
	golang.org/x/sync v0.24.0 // indirect
)
