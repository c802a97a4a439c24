// Package demo holds the games that come with tilecast. They are real MRP packages, built from
// the C under src; see README.md.
package demo

import _ "embed"

var (
	//go:embed demo.mrp
	demo string
	//go:embed flash.mrp
	flash string
)

// Package returns a copy of the .mrp file of the game "demo" or "flash", and nil for any other name.
// The games that only tests need are in package probe.
func Package(name string) []byte {
	switch name {
	case "demo":
		return []byte(demo)
	case "flash":
		return []byte(flash)
	default:
		return nil
	}
}
