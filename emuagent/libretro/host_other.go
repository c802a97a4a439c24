//go:build !linux || !(amd64 || arm64) || nolibretro

package libretro

import "errors"

var errUnsupported = errors.New("this build of tilecast cannot play console games: they need a node on Linux, on amd64 or arm64, built without the tag nolibretro")

// Host fails, as this build has no libretro.
func Host([]string) error { return errUnsupported }

// Confined is false, as this build has no libretro.
func Confined() bool { return false }
