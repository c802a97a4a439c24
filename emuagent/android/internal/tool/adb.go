package tool

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	adbTimeout     = 30 * time.Second
	installTimeout = 5 * time.Minute
	adbPort        = 5555
)

// ADB drives one device.
type ADB struct {
	Program
	Serial string
}

// Serial returns the name that adb has for a device, which for a bare address includes the usual port.
func Serial(name string) string {
	if address, err := netip.ParseAddr(name); err == nil {
		return netip.AddrPortFrom(address, adbPort).String()
	}
	return name
}

func (a ADB) onNetwork() bool {
	host, port, _ := net.SplitHostPort(a.Serial)
	return isPort(port) && host != "" && host[0] != '-'
}

// ErrBooting is for a device that answers, and needs only time.
var ErrBooting = errors.New("its Android is still starting")

// Booted returns nil once Android has started, or else says how far the device is.
func (a ADB) Booted(ctx context.Context) error {
	if a.onNetwork() {
		// It exits with 0 even when it fails.
		output, _, err := a.run(ctx, adbTimeout, "connect", a.Serial)
		if err != nil {
			return err
		}
		if !strings.Contains(output, "connected to") && !strings.Contains(output, "authenticate") {
			return fmt.Errorf("adb connect: %s", gist(output))
		}
	}
	output, err := a.shell(ctx, "getprop", "sys.boot_completed")
	switch {
	case err == nil && hasLine(output, "1"):
		return nil
	case err == nil:
		return ErrBooting
	case strings.Contains(output, "unauthorized"):
		return errors.New("it has not accepted this machine's adb key; allow debugging on its screen")
	case strings.Contains(output, "offline"):
		// adb would go on saying that it is already connected.
		a.Disconnect(ctx)
	}
	return err
}

// Disconnect makes adb forget a device on the network, if it knows it.
func (a ADB) Disconnect(ctx context.Context) {
	if a.onNetwork() {
		_, _, _ = a.run(ctx, adbTimeout, "disconnect", a.Serial)
	}
}

// Reverse makes a port of the device lead to one of this machine, in place of all such ports before.
func (a ADB) Reverse(ctx context.Context, hostPort int) (devicePort int, err error) {
	output, err := a.device(ctx, adbTimeout, "reverse", "--remove-all")
	if err == nil {
		output, err = a.device(ctx, adbTimeout, "reverse", "tcp:0", tcp(hostPort))
	}
	if strings.Contains(output, "more than one device") {
		return 0, errors.New("adb reverse over a network needs Android 9 or later")
	}
	if err != nil {
		return 0, err
	}
	devicePort = parsePort(output)
	if devicePort == 0 {
		return 0, fmt.Errorf("adb reverse named no port: %s", gist(output))
	}
	return devicePort, nil
}

// Reversed reports whether what Reverse made still stands. A restart of the device or of adb undoes it.
func (a ADB) Reversed(ctx context.Context, devicePort, hostPort int) (bool, error) {
	output, err := a.device(ctx, adbTimeout, "reverse", "--list")
	return err == nil && listsReverse(output, devicePort, hostPort), err
}

// Unreverse undoes Reverse.
func (a ADB) Unreverse(ctx context.Context, devicePort int) error {
	_, err := a.device(ctx, adbTimeout, "reverse", "--remove", tcp(devicePort))
	return err
}

// Apps returns the package names of all apps.
func (a ADB) Apps(ctx context.Context) ([]string, error) { return a.listApps(ctx) }

// SystemApps returns the package names of the apps that came with the device.
func (a ADB) SystemApps(ctx context.Context) ([]string, error) { return a.listApps(ctx, "-s") }

func (a ADB) listApps(ctx context.Context, options ...string) ([]string, error) {
	output, err := a.shell(ctx, append([]string{"pm", "list", "packages"}, options...)...)
	names := parseApps(output)
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("pm list packages: %s", gist(output))
	}
	return names, err
}

// Install installs the APK at a path of this machine.
func (a ADB) Install(ctx context.Context, path string) error {
	// -t admits what Android Studio builds for a test run.
	output, err := a.device(ctx, installTimeout, "install", "-r", "-t", path)
	return needSuccess("adb install", output, err)
}

// Uninstall removes an app with its data.
func (a ADB) Uninstall(ctx context.Context, name string) error { return a.pm(ctx, "uninstall", name) }

// RemoveSystemApp takes a system app from the device's user, which needs no root.
func (a ADB) RemoveSystemApp(ctx context.Context, name string) error {
	return a.pm(ctx, "uninstall", "--user", "0", name)
}

// Clear stops an app and deletes its data.
func (a ADB) Clear(ctx context.Context, name string) error {
	if _, err := a.shell(ctx, "am", "force-stop", name); err != nil {
		return err
	}
	return a.pm(ctx, "clear", name)
}

func (a ADB) pm(ctx context.Context, args ...string) error {
	output, err := a.shell(ctx, append([]string{"pm"}, args...)...)
	return needSuccess("pm "+args[0], output, err)
}

// Extra is text that an activity finds in its intent.
type Extra struct{ Key, Value string }

// Launch starts an activity.
func (a ADB) Launch(ctx context.Context, name, activity string, extras ...Extra) error {
	args := []string{"am", "start", "-n", name + "/" + activity}
	for _, extra := range extras {
		args = append(args, "--es", extra.Key, extra.Value)
	}
	output, err := a.shell(ctx, args...)
	if err == nil && tellsOfError(output) {
		return fmt.Errorf("am start: %s", gist(output))
	}
	return err
}

// shell quotes each word, since adb only joins them and hands them to the device's shell.
func (a ADB) shell(ctx context.Context, words ...string) (string, error) {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	return a.named(ctx, words[0]+" "+words[1], adbTimeout, "shell", strings.Join(quoted, " "))
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func (a ADB) device(ctx context.Context, limit time.Duration, args ...string) (string, error) {
	return a.named(ctx, "adb "+args[0], limit, args...)
}

// named keeps the arguments out of its errors, since a token may be among them.
func (a ADB) named(ctx context.Context, name string, limit time.Duration, args ...string) (string, error) {
	output, exit, err := a.run(ctx, limit, append([]string{"-s", a.Serial}, args...)...)
	switch {
	case err != nil:
		return "", fmt.Errorf("%s: %w", name, err)
	case exit != 0:
		return output, fmt.Errorf("%s: %s", name, gist(output))
	}
	return output, nil
}

// needSuccess is for pm, which on some versions of Android fails with exit code 0.
func needSuccess(name, output string, err error) error {
	if err == nil && !hasLine(output, "Success") {
		return fmt.Errorf("%s: %s", name, gist(output))
	}
	return err
}

func lines(output string) []string {
	all := strings.Split(output, "\n")
	for i := range all {
		all[i] = strings.TrimSpace(all[i])
	}
	return all
}

func hasLine(output, line string) bool { return slices.Contains(lines(output), line) }

// tellsOfError is for am, which does the same.
func tellsOfError(output string) bool {
	return slices.ContainsFunc(lines(output), func(line string) bool {
		return strings.HasPrefix(line, "Error") || strings.HasPrefix(line, "Exception") || strings.HasPrefix(line, "Security exception")
	})
}

func parseApps(output string) []string {
	var names []string
	for _, line := range lines(output) {
		if name, ok := strings.CutPrefix(line, "package:"); ok && name != "" {
			names = append(names, name)
		}
	}
	return names
}

// parsePort gives 0 if no line is a port.
func parsePort(output string) int {
	all := lines(output)
	if i := slices.IndexFunc(all, isPort); i >= 0 {
		port, _ := strconv.Atoi(all[i])
		return port
	}
	return 0
}

func isPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port != 0
}

// listsReverse reads lines of "transport remote local". The transport's name differs between versions.
func listsReverse(output string, devicePort, hostPort int) bool {
	return slices.ContainsFunc(lines(output), func(line string) bool {
		return strings.HasSuffix(" "+line, " "+tcp(devicePort)+" "+tcp(hostPort))
	})
}

func tcp(port int) string { return "tcp:" + strconv.Itoa(port) }
