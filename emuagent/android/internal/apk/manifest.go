package apk

import (
	"slices"
	"strings"
	"unicode/utf16"
)

// Manifest is the part of AndroidManifest.xml that bears on a pool. Its names are not checked.
type Manifest struct {
	Package string
	// Split names the part of an app that this APK is. It is empty for a whole app.
	Split       string
	Permissions []string
	// Activities are full class names. Launcher is the first that the home screen would offer, if any.
	Activities []string
	Launcher   string
}

// Class returns the full name of a class that is written as manifests allow.
func (m Manifest) Class(name string) string {
	switch {
	case strings.HasPrefix(name, "."):
		return m.Package + name
	case !strings.Contains(name, "."):
		return m.Package + "." + name
	}
	return name
}

// A compiled manifest is a chunk that holds chunks. Each begins with its type, the size of its header and its whole size.
const (
	chunkStrings     = 0x0001
	chunkDocument    = 0x0003
	chunkStartTag    = 0x0102
	chunkEndTag      = 0x0103
	chunkResourceIDs = 0x0180

	chunkHeadBytes = 8
	stringsAreUTF8 = 1 << 8
	valueIsString  = 3
	// androidName is the resource id of android:name. Shrinkers keep it, and may drop the name itself.
	androidName = 0x01010003

	maxDepth       = 64
	maxStringUnits = 1024
)

func parseManifest(data []byte) (Manifest, error) {
	file := newCursor(data)
	kind, _, document := nextChunk(file)
	var walk manifestWalk
	var names stringPool
	for kind == chunkDocument && document.more() && len(walk.path) <= maxDepth {
		switch kind, head, body := nextChunk(document); kind {
		case chunkStrings:
			names.head, names.body = head, body
		case chunkResourceIDs:
			names.resourceIDs = body.rest
		case chunkStartTag:
			walk.enter(names.tag(body))
		case chunkEndTag:
			walk.leave()
		}
	}
	if *file.overrun || walk.Package == "" || len(walk.path) > 0 {
		return Manifest{}, damaged("its %s cannot be read", manifestName)
	}
	return walk.Manifest, nil
}

func nextChunk(c *cursor) (kind uint64, head, body *cursor) {
	kind, headBytes, size := c.number(2), c.number(2), c.number(4)
	// A size that is too small wraps round, and so overruns.
	body = c.cut(size - chunkHeadBytes)
	return kind, body.cut(headBytes - chunkHeadBytes), body
}

type stringPool struct {
	head, body *cursor
	// resourceIDs has four bytes for each of the first strings.
	resourceIDs []byte
}

// at gives "" for a string that is missing, or too long to be a name.
func (p stringPool) at(index uint64) string {
	if p.head == nil || index >= p.head.from(0).number(4) {
		return ""
	}
	flags, start := p.head.from(8).number(4), p.head.from(12).number(4)
	text := p.body.from(start - chunkHeadBytes - uint64(len(p.head.rest))).from(p.body.from(4 * index).number(4))
	if flags&stringsAreUTF8 != 0 {
		stringLength(text, 1) // in characters, before that in bytes
		if length := stringLength(text, 1); length <= maxStringUnits {
			return string(text.cut(length).rest)
		}
		return ""
	}
	length := stringLength(text, 2)
	if length > maxStringUnits {
		return ""
	}
	units := make([]uint16, length)
	for i := range units {
		units[i] = uint16(text.number(2))
	}
	return string(utf16.Decode(units))
}

// stringLength takes one unit, or two if the first has its top bit set.
func stringLength(c *cursor, unitBytes uint64) uint64 {
	bits := 8 * unitBytes
	length, top := c.number(unitBytes), uint64(1)<<(bits-1)
	if length&top != 0 {
		return (length&^top)<<bits | c.number(unitBytes)
	}
	return length
}

// tag returns an element's name, and its attributes that hold text.
func (p stringPool) tag(c *cursor) (string, map[string]string) {
	const attributeBytes = 20
	name, start, size, count := c.from(4).number(4), c.from(8).number(2), c.from(10).number(2), c.from(12).number(2)
	list, attributes := c.from(start), map[string]string{}
	for i := uint64(0); i < count && list.more(); i++ {
		attribute := list.cut(max(size, attributeBytes))
		key, kind, value := attribute.from(4).number(4), attribute.from(15).number(1), attribute.from(16).number(4)
		switch {
		case kind != valueIsString:
		case newCursor(p.resourceIDs).from(4*key).number(4) == androidName:
			attributes["name"] = p.at(value)
		default:
			attributes[p.at(key)] = p.at(value)
		}
	}
	return p.at(name), attributes
}

type manifestWalk struct {
	Manifest
	path []string
	// filter has the actions and categories of the intent filter that is open.
	filter []string
}

const filterPath = "manifest/application/activity/intent-filter"

func (w *manifestWalk) enter(tag string, attributes map[string]string) {
	w.path = append(w.path, strings.TrimSuffix(tag, "-alias"))
	switch strings.Join(w.path, "/") {
	case "manifest":
		w.Package, w.Split = attributes["package"], attributes["split"]
	case "manifest/uses-permission", "manifest/uses-permission-sdk-23":
		w.Permissions = append(w.Permissions, attributes["name"])
	case "manifest/application/activity":
		w.Activities = append(w.Activities, w.Class(attributes["name"]))
	case filterPath:
		w.filter = nil
	case filterPath + "/action", filterPath + "/category":
		w.filter = append(w.filter, attributes["name"])
	}
}

func (w *manifestWalk) leave() {
	if w.Launcher == "" && len(w.Activities) > 0 && strings.Join(w.path, "/") == filterPath &&
		slices.Contains(w.filter, "android.intent.action.MAIN") && slices.Contains(w.filter, "android.intent.category.LAUNCHER") {
		w.Launcher = w.Activities[len(w.Activities)-1]
	}
	w.path = w.path[:max(len(w.path)-1, 0)]
}
