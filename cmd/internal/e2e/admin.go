package e2e

import (
	"slices"
	"strings"
	"testing"
)

// AdminShell runs `tilecast admin` against a server of its own.
type AdminShell struct {
	T      *testing.T
	Server *Process
}

func (s AdminShell) Args(args []string) []string {
	return slices.Concat([]string{"admin", "--server", s.Server.URL, "--admin-token", AdminToken}, args)
}

// Wants runs a command that must print the texts, taking any run of spaces for one.
func (s AdminShell) Wants(command []string, texts ...string) {
	s.T.Helper()
	out, err := Run(s.T, s.Args(command)...)
	for _, text := range texts {
		if err != nil || !strings.Contains(strings.Join(strings.Fields(out), " "), text) {
			s.T.Fatalf("admin %q printed no %q (%v):\n%s", command, text, err, out)
		}
	}
}

// Fails runs a command that must name the cause, and print no JSON.
func (s AdminShell) Fails(cause string, command ...string) {
	s.T.Helper()
	if out, err := Run(s.T, s.Args(append(command, "--json"))...); err == nil || !strings.Contains(err.Error(), cause) || out != "" {
		s.T.Errorf("admin %q printed %q and failed with %v, want %q", command, out, err, cause)
	}
}

func AdminJSON[Answer any](s AdminShell, command ...string) Answer {
	s.T.Helper()
	return RunJSON[Answer](s.T, s.Args(command)...)
}

func ShellOn(t *testing.T, control *Process) AdminShell {
	return AdminShell{t, control}
}
