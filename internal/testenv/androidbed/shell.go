package androidbed

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var activities = []string{"org.example.emulator.Main$Screen", ".Settings"}

var (
	// Outside single quotes, only what means nothing to a shell is allowed.
	shellWord = regexp.MustCompile(`(?:'[^']*'|\\'|[\w./:=-])+`)
	unquote   = strings.NewReplacer(`'\''`, "'", "'", "")
)

func (d *Device) shell(line string) reply {
	if bare := strings.TrimSpace(shellWord.ReplaceAllString(line, "")); bare != "" {
		d.bed.t.Errorf("the device's shell would act on %q in %s", bare, line)
		return fail(2, "/system/bin/sh: syntax error\n")
	}
	words := shellWord.FindAllString(line, -1)
	for i := range words {
		words[i] = unquote.Replace(words[i])
	}
	command, name := strings.Join(words, " "), words[len(words)-1]
	switch a := d.apps[name]; {
	case command == "getprop sys.boot_completed" && d.bootPolls > 0:
		d.bootPolls--
		return say("\n")
	case command == "getprop sys.boot_completed":
		return say("1\n")
	case d.bootPolls > 0:
		return fail(20, "cmd: Can't find service: package\n")
	case command == "pm list packages", command == "pm list packages -s":
		var list strings.Builder
		for _, app := range slices.Sorted(maps.Keys(d.apps)) {
			if name != "-s" || d.apps[app].system {
				fmt.Fprintf(&list, "package:%s\n", app)
			}
		}
		return reply{0, list.String()}
	case command == "pm uninstall "+name && (a == nil || a.system):
		return fail(1, "Failure [DELETE_FAILED_INTERNAL_ERROR]\n")
	case command == "pm uninstall --user 0 "+name && a == nil:
		return fail(1, "Failure [not installed for 0]\n")
	case command == "pm uninstall "+name, command == "pm uninstall --user 0 "+name:
		d.clear(name)
		delete(d.apps, name)
		return say("Success\n")
	case command == "pm clear "+name && a == nil:
		return fail(1, "Failed\n")
	case command == "pm clear "+name:
		d.clear(name)
		return say("Success\n")
	case command == "am force-stop "+name:
		if a != nil {
			a.stop()
		}
		return reply{}
	case strings.HasPrefix(command, "am start -n "):
		return d.start(words[3], words[4:])
	}
	return fail(127, "/system/bin/sh: %s: inaccessible or not found\n", words[0])
}

func (d *Device) start(component string, options []string) reply {
	starting := fmt.Sprintf("Starting: Intent { cmp=%s (has extras) }\n", component)
	name, activity, _ := strings.Cut(component, "/")
	a := d.apps[name]
	switch {
	case a == nil || !slices.Contains(activities, strings.TrimPrefix(activity, name)):
		return say("%sError type 3\nError: Activity class {%s} does not exist.\n", starting, component)
	case a.running():
		return say("%sWarning: Activity not started, its current task has been brought to the front\n", starting)
	}
	extras := map[string]string{}
	for option := range slices.Chunk(options, 3) {
		if len(option) != 3 || option[0] != "--es" {
			return fail(255, "Error: Unknown option: %s\n", option[0])
		}
		extras[option[1]] = option[2]
	}
	address := extras["tilecast_address"]
	if !slices.ContainsFunc(d.reverses, func(r *reverse) bool { return "127.0.0.1:"+strings.TrimPrefix(r.remote, "tcp:") == address }) {
		// The app would find nothing at that port of its device.
		return say("%s", starting)
	}
	d.bed.must(os.MkdirAll(d.DataDir(name), 0o700))
	process := exec.Command(filepath.Join(d.bed.dir, appProgram), address, extras["tilecast_token"], strconv.Itoa(a.version), d.DataDir(name))
	if err := process.Start(); err != nil {
		return fail(1, "Error: %v\n", err)
	}
	ended := make(chan struct{})
	go func() {
		_ = process.Wait()
		close(ended)
	}()
	a.process, a.ended = process, ended
	return say("%s", starting)
}
