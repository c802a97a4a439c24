package vfs

import (
	"path"
	"strings"
	"unicode/utf8"
)

// Home is the directory in which a game starts.
const Home = "c:/mythroad/"

// MaxPathBytes is the longest path, in UTF-8.
const MaxPathBytes = 255

// Absolute returns the clean full path, such as "c:/a/b", that name means in the directory dir.
// It cannot climb above a drive's root. It reports false for a name that no file may have.
func Absolute(dir, name string) (string, bool) {
	name = strings.ReplaceAll(name, `\`, "/")
	if !hasDrive(name) {
		name = dir + name
	}
	if !hasDrive(name) {
		return "", false
	}
	rest := path.Clean("/" + name[2:])
	forbidden := func(r rune) bool { return r < ' ' || r == ':' }
	if len(rest) > MaxPathBytes || !utf8.ValidString(rest) || strings.ContainsFunc(rest, forbidden) {
		return "", false
	}
	return fold(name[:2]) + rest, true
}

func hasDrive(name string) bool {
	return len(name) >= 2 && name[1] == ':' && 'a' <= name[0]|0x20 && name[0]|0x20 <= 'z'
}

// storedName turns a full path into the name under which it is kept: relative to Home, or else
// with "@c" in place of the drive "c:". Home itself is ".".
func storedName(full string) string {
	switch folded := fold(full) + "/"; {
	case folded == Home:
		return "."
	case strings.HasPrefix(folded, Home):
		return full[len(Home):]
	default:
		return strings.TrimSuffix("@"+full[:1]+full[2:], "/")
	}
}

// resolve returns the stored name of what name means in dir.
func resolve(dir, name string) (string, bool) {
	full, ok := Absolute(dir, name)
	if !ok {
		return "", false
	}
	// A stored name must itself be a valid name in Home, or the saves could not be loaded again.
	stored := storedName(full)
	if len(Home)+len(stored) > MaxPathBytes {
		return "", false
	}
	return stored, true
}

// fold makes names that differ only in ASCII case equal, and keeps their length.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, name)
}

// isRoot says whether a stored name is Home or the root of a drive, which always exist.
func isRoot(name string) bool {
	return name == "." || len(name) == 2 && name[0] == '@'
}

// childOf returns the part of name that lies directly in dir. Both are stored names; dir is folded.
func childOf(dir, name string) (string, bool) {
	if dir != "." {
		if len(name) <= len(dir) || name[len(dir)] != '/' || fold(name[:len(dir)]) != dir {
			return "", false
		}
		name = name[len(dir)+1:]
	}
	child, _, _ := strings.Cut(name, "/")
	return child, !isRoot(child)
}
