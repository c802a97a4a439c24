//go:build unix

package autoscale

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
)

func script(t *testing.T, body string) Command {
	dir := filepath.Join(t.TempDir(), "my $cloud; tools")
	program := filepath.Join(dir, "nodes")
	testenv.Must(t, os.MkdirAll(filepath.Join(dir, "running"), 0o700))
	testenv.Must(t, os.WriteFile(program, []byte("#!/bin/sh\ncd \"${0%/*}/running\"\n"+body), 0o700))
	return Command{Program: program}
}

func names(t *testing.T, p Provider) []string {
	t.Helper()
	pool, err := p.List(t.Context())
	testenv.Must(t, err)
	return pool.Names
}

func TestACommandAddsListsAndRemoves(t *testing.T) {
	c := script(t, `case $1 in list) ls ;; add) touch "$2" ;; remove) rm -f "$2" ;; esac`)
	testenv.Must(t, c.Add(t.Context(), 10))
	all := names(t, c)
	if len(all) != 10 {
		t.Fatalf("listed %q", all)
	}
	testenv.Must(t, c.Remove(t.Context(), []string{all[0], "*", "x; rm *", "$(rm *)"}))
	if left := names(t, c); !slices.Equal(left, all[1:]) {
		t.Errorf("%q are left of %q", left, all)
	}
}

func TestACommandsFailuresAreNamed(t *testing.T) {
	for body, want := range map[string]string{
		`echo a; echo "quota is spent" >&2; exit 3`: "list: exit status 3: quota is spent",
		`printf 'a\nb  RUNNING\n'`:                  `line 2, "b  RUNNING", is not a node's name`,
		`echo '["a"]'`:                              "is not a node's name",
		`echo --all`:                                "is not a node's name",
		`yes a | head -c 5000000`:                   "over 4 MiB",
	} {
		if _, err := script(t, body).List(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, not %q", body, err, want)
		}
	}
}

func FuzzNames(f *testing.F) {
	for _, list := range []string{"a\nb.c-1\n", "\ufeffb.c-1\r\na\r\n", "# nodes\n\n  a\t\nb.c-1\na"} {
		if got, err := parseNames([]byte(list)); err != nil || !slices.Equal(got, []string{"a", "b.c-1"}) {
			f.Errorf("%q gave %q, %v", list, got, err)
		}
		f.Add([]byte(list))
	}
	f.Fuzz(func(t *testing.T, list []byte) {
		names, _ := parseNames(list)
		for _, name := range names {
			if name == "" || name[0] == '-' || strings.ContainsAny(name, " \t\n\x00;$*/'\"`") {
				t.Errorf("%q passed for a name", name)
			}
		}
	})
}
