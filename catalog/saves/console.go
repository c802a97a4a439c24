package saves

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tilecast/tilecast/internal/zipfile"
)

// A console game loads two files, whatever other emulators call them.
const (
	batteryName = "game.srm"
	clockName   = "game.rtc"
	// clockBytes is the size of the clock of Gambatte's libretro core. Other clocks would be misread.
	clockBytes = 8
	// maxBatteryBytes allows for the padding that some emulators and flash cartridges add.
	maxBatteryBytes = 256 << 10
)

var (
	batteryExtensions = []string{".srm", ".sav", ".sra", ".fla", ".eep", ".battery"}
	// clockFooters are the sizes of the clocks that other emulators put after the memory.
	clockFooters = []int{16, 44, 48}
)

// checkBattery says why a file cannot be this game's save.
func (in *importer) checkBattery(content []byte) error {
	// The core has the last word: it may know a cartridge better than the ROM's header does.
	sizes := in.info.Cartridge.SaveSizes
	if stored := in.stored[batteryName]; len(stored) > 0 && !slices.Contains(sizes, len(stored)) {
		sizes = append(slices.Clone(sizes), len(stored))
	}
	fits := func(size int) bool {
		if len(content) < size || len(content) > maxBatteryBytes {
			return false
		}
		rest := content[size:]
		return slices.Contains(clockFooters, len(rest)) || len(bytes.Trim(rest, "\x00")) == 0 || bytes.Count(rest, []byte{0xff}) == len(rest)
	}
	switch format := zipfile.OtherArchive(content); {
	case len(sizes) == 0:
		return errors.New("this game's cartridge has no memory for saves")
	case isPicture(content):
		return errors.New("it is a picture")
	case bytes.HasPrefix(content, []byte("#RZIPv")):
		return errors.New("RetroArch has compressed it; turn its SaveRAM compression off, and save again")
	case slices.ContainsFunc(sizes, fits):
		return nil
	case format != "":
		return fmt.Errorf("it is a %s archive; unpack it first", format)
	}
	var words []string
	for _, size := range sizes {
		words = append(words, strconv.Itoa(size))
	}
	return fmt.Errorf("this game's saves have %s bytes, so it is another game's, a save state, or no save at all", strings.Join(words, " or "))
}

func (in *importer) readBareSave(upload io.Reader) error {
	content, err := io.ReadAll(io.LimitReader(upload, maxBatteryBytes+1))
	if err != nil {
		return err
	}
	if err := in.checkBattery(content); err != nil {
		return noSaves("the file cannot be this game's save: %v", err)
	}
	return in.take(batteryName, content)
}

func (in *importer) readConsoleZip(archive *zip.Reader) error {
	isOwn := archive.Comment == exportMark(in.game)
	if !isOwn && isExport(archive) {
		return noSaves("the zip is an export of another game; if that is another edition of this one, unpack it and import its %s", batteryName)
	}
	entry, err := findBattery(archive, isOwn)
	if err != nil {
		return err
	}
	content, err := readEntry(entry, maxBatteryBytes+1)
	if err != nil {
		return err
	}
	// What a core has written, it loads.
	isTrusted := isOwn && entry.Name == batteryName && len(content) > 0 && len(content) <= maxBatteryBytes
	if err := in.checkBattery(content); err != nil && !isTrusted {
		return noSaves("%q in the zip cannot be this game's save: %v", entry.Name, err)
	}
	if err := in.take(batteryName, content); err != nil {
		return err
	}
	in.used[entry] = true
	return in.takeClock(archive, strings.TrimSuffix(entry.Name, path.Ext(entry.Name))+".rtc", isTrusted)
}

// findBattery returns the zip's one save: the file with a save's extension, or else the only file but a clock.
func findBattery(archive *zip.Reader, isOwn bool) (*zip.File, error) {
	var saves, others []*zip.File
	for _, entry := range archive.File {
		switch extension := strings.ToLower(path.Ext(entry.Name)); {
		case isOwn && entry.Name == batteryName:
			return entry, nil
		case isLitter(entry.Name) || extension == ".rtc":
		case slices.Contains(batteryExtensions, extension):
			saves = append(saves, entry)
		default:
			others = append(others, entry)
		}
	}
	switch {
	case len(saves) > 1:
		return nil, badZip("the zip holds several saves, such as %q and %q; send the one that is this game's", saves[0].Name, saves[1].Name)
	case len(saves) == 1:
		return saves[0], nil
	case len(others) == 1:
		return others[0], nil
	}
	return nil, noSaves("the zip holds no .sav or .srm file")
}

// takeClock passes over a clock that the game would not load.
func (in *importer) takeClock(archive *zip.Reader, name string, isTrusted bool) error {
	i := slices.IndexFunc(archive.File, func(entry *zip.File) bool { return strings.EqualFold(entry.Name, name) })
	if i < 0 {
		return nil
	}
	content, err := readEntry(archive.File[i], maxBatteryBytes)
	if err != nil {
		return err
	}
	stored := len(in.stored[clockName])
	if fits := (in.info.Cartridge.HasClock || stored > 0) && len(content) == cmp.Or(stored, clockBytes); !fits && !isTrusted {
		return nil
	}
	in.used[archive.File[i]] = true
	return in.take(clockName, content)
}
