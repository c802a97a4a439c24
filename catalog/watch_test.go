package catalog

import (
	"fmt"
	"testing"

	"github.com/tilecast/tilecast/internal/gamepack"
)

// BenchmarkLook is what Watch does again and again, for 3,000 games with covers and a gamelist.
func BenchmarkLook(b *testing.B) {
	dir, list := b.TempDir(), []byte("<gameList>")
	for i := range 3000 {
		name := fmt.Sprint("A game ", i, " (USA)")
		writeFiles(b, dir, name+".nes", "", "images/"+name+".png", "")
		list = fmt.Appendf(list, "<game><path>./%s.nes</path><image>./images/%[1]s.png</image></game>", name)
	}
	writeFiles(b, dir, "gamelist.xml", string(list)+"</gameList>")
	folder := (&Catalog{formats: gamepack.Formats{{Suffixes: []string{".nes"}}}}).Folder(dir)
	for b.Loop() {
		sources, err := folder.finder.Find(folder.dir)
		must(b, err)
		equal(b, "games", len(folder.changesAmong(sources)), 3000)
	}
}
