package main

import (
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tilecast/tilecast/internal/textfile"
)

// A variable outlasts a command and reaches all others, so it may only be a setting: never what one
// run of a command is to do. Otherwise a node's TILECAST_NAME would rename the user in admin users edit.
var (
	// services have only settings.
	services = []string{"serve", "control", "node", "agent", "turn"}
	// sharedSettings say where an installation is, and who calls it. The flags for emulators are settings too.
	sharedSettings = []string{"server", "ca", "admin-token", "user", "password", "data", "db", "store"}
)

// keepVariablesForSettings follows kong.DefaultEnvars, which gives every flag a variable.
func keepVariablesForSettings(parser *kong.Kong) error {
	emulators, err := kong.New(&runtimeFlags{})
	if err != nil {
		return err
	}
	settings := slices.Clone(sharedSettings)
	for _, flag := range emulators.Model.Flags {
		settings = append(settings, flag.Name)
	}
	for _, command := range parser.Model.Children {
		if !slices.Contains(services, command.Name) {
			dropVariables(command, settings)
		}
	}
	return nil
}

// dropVariables spares no flag of a subcommand.
func dropVariables(command *kong.Node, spared []string) {
	for _, flag := range command.Flags {
		if !slices.Contains(spared, flag.Name) {
			flag.Envs, flag.Tag.Envs = nil, nil
		}
	}
	for _, subcommand := range command.Children {
		dropVariables(subcommand, nil)
	}
}

// trimSecrets is for those that come from a file, by $(cat FILE) or --env-file. With its line end, one would match nobody else's.
func trimSecrets(flags []*kong.Flag) {
	for _, flag := range flags {
		if flag.PlaceHolder == "TOKEN" || flag.PlaceHolder == "SECRET" {
			flag.Target.SetString(textfile.Trim(flag.Target.String()))
		}
	}
}

var secretVariables = []string{"TILECAST_NODE_TOKEN", "TILECAST_ADMIN_TOKEN", "TILECAST_TURN_SECRET", "TILECAST_BILLING_SECRET", "TILECAST_DB", "TILECAST_STORE"}

// environmentWithoutSecrets is for the processes that a server or a node starts.
func environmentWithoutSecrets() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(secretVariables, name)
	})
}
