//go:build linux && (amd64 || arm64)

package confine

import (
	"os"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	landlockcalls "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const self = "/proc/self/exe"

// libraries are what the dynamic linker needs, for this program and for a core.
var libraries = []string{"/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/nix/store", "/etc/ld.so.cache"}

// HasLandlock reports whether the kernel has Landlock, and no container hides it.
func HasLandlock() bool {
	_, err := landlockcalls.LandlockGetABIVersion()
	return err == nil
}

// restrictFiles binds the calling thread. It uses only the rights of Landlock's first version:
// the later ones are about calls that the seccomp filter refuses altogether.
func restrictFiles(readable []string) error {
	if !HasLandlock() {
		return nil
	}
	var rules []landlock.Rule
	for _, path := range slices.Concat([]string{self}, libraries, readable) {
		rule := landlock.ROFiles(path)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			rule = landlock.RODirs(path)
		}
		rules = append(rules, rule.IgnoreIfMissing())
	}
	ruleset, flags, err := landlock.V1.NewRulesetFD(rules...)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(ruleset) }()
	return landlockcalls.LandlockRestrictSelf(ruleset, flags)
}
