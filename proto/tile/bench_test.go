package tile

import (
	"encoding/binary"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/cputime"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/tile/internal/scene"
)

var (
	framesDir = flag.String("frames", "", "a folder of 240x320 files from `tilecast run --frames`, in place of synthetic scenes")
	secondDir = flag.String("second", "", "a folder like -frames, of the same games played with other keys")
	exportDir = flag.String("export", "", "a folder for TestExport to write the clips' streams to")
)

// clip is the pictures that a game showed, without repeats.
type clip struct {
	pictures []Picture
	times    []time.Duration
}

func (c *clip) add(p Picture, at time.Duration) {
	if len(c.pictures) == 0 || !p.Equal(c.pictures[len(c.pictures)-1]) {
		c.pictures, c.times = append(c.pictures, p), append(c.times, at)
	}
}

func (c *clip) until(end time.Duration) []Picture {
	n, _ := slices.BinarySearch(c.times, end)
	return c.pictures[:n]
}

func clipNames(t testing.TB) []string {
	if *framesDir == "" {
		scenes := scene.All(0)
		delete(scenes, "noise")
		return slices.Sorted(maps.Keys(scenes))
	}
	entries, err := os.ReadDir(*framesDir)
	testenv.Must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// loadClip reads a clip from a folder. With no folder it draws a scene.
func loadClip(t testing.TB, dir, name string) (c clip) {
	if dir == "" {
		for i, p := range film(scene.All(1)[name], phone, 60) {
			c.add(p, time.Duration(i)*time.Second/15)
		}
		return c
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	frameSize := 4 + 2*phone.width*phone.height
	if err != nil || len(data)%frameSize != 0 {
		t.Fatalf("%s is not whole 240x320 frames (error %v)", name, err)
	}
	for frame := range slices.Chunk(data, frameSize) {
		p := Picture{Width: phone.width, Height: phone.height, RGB565: make([]uint16, phone.width*phone.height)}
		for i := range p.RGB565 {
			p.RGB565[i] = binary.LittleEndian.Uint16(frame[4+2*i:])
		}
		c.add(p, time.Duration(binary.LittleEndian.Uint32(frame))*time.Millisecond)
	}
	return c
}

// BenchmarkCodec codes each clip from its start, and checks that it is exact. Times are of the CPU.
func BenchmarkCodec(b *testing.B) {
	var clips, frames, bytes float64
	var encoding, decoding time.Duration
	for _, name := range clipNames(b) {
		pictures := loadClip(b, *framesDir, name).pictures
		sizes := roundTrip(b, EncoderConfig{}, NewDecoder(nil), pictures)
		b.Logf("%s: %d frames, %d bytes", name, len(sizes), total(sizes))
		for range b.N {
			var stream [][]byte
			encoding += cputime.Of(func() { stream = encode(b, EncoderConfig{}, pictures) })
			decoding += cputime.Of(func() { _, _ = firstError(NewDecoder(nil), stream...) })
			clips, frames, bytes = clips+1, frames+float64(len(sizes)), bytes+float64(total(sizes))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(bytes/clips, "bytes/clip")
	b.ReportMetric(frames/clips, "frames/clip")
	b.ReportMetric(encoding.Seconds()*1000/frames, "encode-ms/frame")
	b.ReportMetric(decoding.Seconds()*1000/frames, "decode-ms/frame")
}

// BenchmarkTakingTurns codes all the clips at once, a frame of each in turn, so that caches are as cold as on a node.
func BenchmarkTakingTurns(b *testing.B) {
	var clips [][]Picture
	for _, name := range clipNames(b) {
		clips = append(clips, loadClip(b, *framesDir, name).pictures)
	}
	var frames, bytes float64
	var encoding time.Duration
	for b.Loop() {
		encoders := make([]*Encoder, len(clips))
		for i := range encoders {
			encoders[i] = NewEncoder(EncoderConfig{})
		}
		const turns = 1000
		encoding += cputime.Of(func() {
			for turn := range turns {
				for i, clip := range clips {
					for _, p := range clip[turn*len(clip)/turns : (turn+1)*len(clip)/turns] {
						data, err := encoders[i].Encode(p)
						if err != nil {
							b.Fatal(err)
						}
						frames, bytes = frames+1, bytes+float64(len(data))
					}
				}
			}
		})
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(bytes/frames, "bytes/frame")
	b.ReportMetric(encoding.Seconds()*1000/frames, "encode-ms/frame")
}

// BenchmarkSecondSession compares the first 10 s of two sessions. The second has the cache that the
// whole of the first left, and pays for its list.
func BenchmarkSecondSession(b *testing.B) {
	const opening = 10 * time.Second
	if (*framesDir == "") != (*secondDir == "") {
		b.Skip("-frames and -second go together")
	}
	var first, second, lists int
	for range b.N {
		for _, name := range clipNames(b) {
			before, after := loadClip(b, *framesDir, name), loadClip(b, *secondDir, name)
			cache := cacheFrom(b, fileAfter(b, before.pictures))
			list, without, with := len(cache.List()), session(b, nil, before.until(opening)), session(b, cache, after.until(opening))
			b.Logf("%s: %d bytes, then %d with a list of %d", name, without, with, list)
			first, second, lists = first+without, second+with, lists+list
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(second)/float64(first), "second/first")
	b.ReportMetric(float64(lists)/float64(first), "list/first")
}

// TestExport writes the clips' streams in the form of the golden ones, and checks that they
// replay. That lets the TypeScript decoder be checked and timed on real games.
func TestExport(t *testing.T) {
	dir, names := *exportDir, clipNames(t)
	if dir == "" {
		dir, names = t.TempDir(), names[:1]
	}
	testenv.Must(t, os.MkdirAll(dir, 0o755))
	for _, name := range names {
		path := filepath.Join(dir, name+".json")
		writeRecording(t, path, 0, nil, loadClip(t, *framesDir, name).pictures)
		replay(t, path)
	}
}
