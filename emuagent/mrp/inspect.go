package mrp

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/gbk"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/pack"
)

// maxPackageBytes is the size of the largest package that loads.
const maxPackageBytes = 16 << 20

// maxInflatedBytes limits all members of a package together, for InspectDeeply.
const maxInflatedBytes = 64 << 20

// The reasons why a file does not load. Errors wrap one of them, and give the detail.
var (
	ErrNotMRP     = errors.New("not an MRP package")
	ErrDamaged    = errors.New("damaged package")
	ErrScriptOnly = errors.New("script-only package")
	ErrNoGame     = errors.New("not a game")
	ErrTooLarge   = errors.New("package too large")
)

const (
	// codeMember is the native code that a package boots.
	codeMember = "cfunction.ext"
	// codeEntry is the offset of its first instruction. Two words for the host come before.
	codeEntry = 8
)

// Info describes a package.
type Info struct {
	Title, Vendor, Description string
	// FileName is what the package expects to be called on the phone.
	FileName string

	// Only InspectDeeply fills the rest. UsesPlugin and SendsSMS say which code to charge the package holds.
	UsesPlugin, SendsSMS bool
	// NeedsPack says that it has a text which asks the player to download a resource pack.
	NeedsPack bool
}

// Inspect quickly describes a package. No error means that Start loads it with the default
// settings. With an error, Info still holds what could be read.
func Inspect(data []byte) (Info, error) {
	_, err := loadCode(data, defaultHeapBytes)
	if errors.Is(err, ErrNotMRP) {
		return Info{}, err
	}
	header := pack.ReadHeader(data)
	return Info{Title: tidy(header.Title), Vendor: tidy(header.Vendor), Description: tidy(header.Description), FileName: header.FileName}, err
}

// tidy drops control characters, and the half character that ends a field which was cut short.
func tidy(field string) string {
	return strings.Join(strings.FieldsFunc(field, func(r rune) bool { return r <= ' ' || r == '\uFFFD' }), " ")
}

// InspectDeeply is Inspect, and also inflates every member, to find billing code and damage.
func InspectDeeply(data []byte) (Info, error) {
	info, err := Inspect(data)
	if err != nil {
		return info, err
	}
	room := maxInflatedBytes
	for member, err := range pack.Members(data) {
		if err != nil {
			return info, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		contents, err := inflateMember(member, min(room, maxHeapBytes))
		if err != nil {
			return info, err
		}
		// Members may overlap, so even those that inflate to nothing must use up room.
		room = max(0, room-max(len(contents), len(member.Stored)))
		info.UsesPlugin = info.UsesPlugin || bytes.Contains(contents, []byte("netpay"))
		info.SendsSMS = info.SendsSMS || bytes.Contains(contents, []byte(smsMark))
		info.NeedsPack = info.NeedsPack || asksForPack(contents)
		if room == 0 {
			return info, fmt.Errorf("%w: its members inflate to more than %d MiB", ErrTooLarge, maxInflatedBytes>>20)
		}
	}
	return info, nil
}

func inflateMember(member pack.Member, limit int) ([]byte, error) {
	contents, err := pack.Inflate(member.Stored, limit)
	switch {
	case errors.Is(err, pack.ErrTooLarge):
		return nil, fmt.Errorf("%w: its member %q inflates to more than the %d KiB that there is room for",
			ErrTooLarge, gbk.Decode(member.Name), limit>>10)
	case err != nil:
		return nil, fmt.Errorf("%w: its member %q does not inflate: %w", ErrDamaged, gbk.Decode(member.Name), err)
	}
	return contents, nil
}

// loadCode checks a package and returns the native code that it boots.
func loadCode(data []byte, heapBytes int) ([]byte, error) {
	switch {
	case len(data) == 0:
		return nil, fmt.Errorf("%w: the file is empty", ErrNotMRP)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return nil, fmt.Errorf("%w: it is a zip archive or a Java game; unpack it, and look for .mrp files", ErrNotMRP)
	case !bytes.HasPrefix(data, []byte(pack.Magic)):
		return nil, fmt.Errorf("%w: the file does not start with %q", ErrNotMRP, pack.Magic)
	case len(data) > maxPackageBytes:
		return nil, fmt.Errorf("%w: it has %d bytes, and the limit is %d MiB", ErrTooLarge, len(data), maxPackageBytes>>20)
	}
	for _, err := range pack.Members(data) {
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
	}
	member, _, found := pack.Find(pack.Members(data), []byte(codeMember))
	if !found {
		return nil, explainNoCode(data)
	}
	code, err := inflateMember(member, heapBytes)
	if err == nil && len(code) <= codeEntry {
		err = fmt.Errorf("%w: its %s holds no code", ErrDamaged, codeMember)
	}
	return code, err
}
