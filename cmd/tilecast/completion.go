package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

// Each script asks the program, so it never goes stale. With no answer, the shell offers file names.
var completionScripts = map[string]string{
	"bash": `_tilecast() {
	local IFS=$'\n'
	COMPREPLY=($("$1" complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _tilecast tilecast
`,
	"zsh": `_tilecast() {
	local -a found
	found=(${(f)"$("${words[1]}" complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
	if (( $#found )); then compadd -a found; else _files; fi
}
compdef _tilecast tilecast
`,
	"fish": `function __tilecast
	set -l words (commandline -opc)
	set -l begun (commandline -ct)
	set -l found (tilecast complete $words[2..] "$begun" 2>/dev/null)
	if set -q found[1]; printf '%s\n' $found; else; __fish_complete_path "$begun"; end
end
complete -c tilecast -f -a '(__tilecast)'
`,
}

func (c *completionCommand) Run(con console) error {
	_, err := fmt.Fprint(con.out, completionScripts[c.Shell])
	return err
}

// completeCommand prints what the last of its words could become.
type completeCommand struct {
	Words []string `arg:"" optional:""`
}

func (c *completeCommand) Run(con console, command *kong.Context) error {
	if len(c.Words) == 0 {
		return nil
	}
	typed, begun := c.Words[:len(c.Words)-1], c.Words[len(c.Words)-1]
	for _, word := range nextWords(command.Model.Node, typed, strings.HasPrefix(begun, "-")) {
		if !strings.HasPrefix(word, begun) {
			continue
		}
		if _, err := fmt.Fprintln(con.out, word); err != nil {
			return err
		}
	}
	return nil
}

func nextWords(node *kong.Node, typed []string, wantsFlag bool) (words []string) {
	var awaitsValue *kong.Flag
	for _, word := range typed {
		flags := slices.Concat(node.AllFlags(true)...)
		flag := slices.IndexFunc(flags, func(f *kong.Flag) bool { return "--"+f.Name == word && !f.IsBool() })
		child := slices.IndexFunc(node.Children, func(n *kong.Node) bool { return n.Name == word })
		switch {
		case word == "=": // bash splits --flag=value in three.
		case awaitsValue != nil:
			awaitsValue = nil
		case flag >= 0:
			awaitsValue = flags[flag]
		case child >= 0:
			node = node.Children[child]
		}
	}
	switch {
	case awaitsValue != nil:
		return choices(awaitsValue.Value)
	case wantsFlag:
		for _, flag := range slices.Concat(node.AllFlags(true)...) {
			words = append(words, "--"+flag.Name)
			if flag.Tag.Negatable != "" {
				words = append(words, "--no-"+flag.Name)
			}
		}
	case len(node.Positional) > 0:
		return choices(node.Positional[0])
	default:
		for _, child := range node.Children {
			if !child.Hidden {
				words = append(words, child.Name)
			}
		}
	}
	return words
}

func choices(value *kong.Value) []string {
	if value.Enum == "" {
		return nil
	}
	return value.EnumSlice()
}
