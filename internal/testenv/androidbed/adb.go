package androidbed

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"slices"
	"strings"
)

func (b *Bed) adb(args []string) reply {
	if len(args) < 2 {
		return fail(1, "adb: usage: no command\n")
	}
	var d *Device
	if i := slices.IndexFunc(b.devices, func(d *Device) bool { return d.Serial == args[1] && d.on }); i >= 0 {
		d = b.devices[i]
	}
	switch {
	case args[0] == "connect" && d == nil:
		return say("failed to connect to '%s': Connection refused\n", args[1])
	case args[0] == "connect" && d.connected:
		return say("already connected to %s\n", args[1])
	case args[0] == "connect":
		d.connected = true
		return say("connected to %s\n", args[1])
	case d == nil || !d.connected:
		return fail(1, "adb: device '%s' not found\n", args[1])
	case args[0] == "disconnect":
		d.connected = false
		d.unreverse(func(*reverse) bool { return true })
		return say("disconnected %s\n", args[1])
	case args[0] != "-s" || len(args) < 4:
		return fail(1, "adb: unknown command %s\n", args[0])
	case args[2] == "shell":
		return d.shell(strings.Join(args[3:], " "))
	case args[2] == "install":
		return d.install(args[len(args)-1])
	case args[2] == "reverse":
		return d.reverse(args[3:])
	}
	return fail(1, "adb: unknown command %s\n", args[2])
}

func (d *Device) install(path string) reply {
	var name string
	var version int
	archive, err := zip.OpenReader(path)
	if err == nil {
		defer archive.Close()
		text, _ := fs.ReadFile(archive, "assets/app")
		_, err = fmt.Sscan(string(text), &name, &version)
	}
	refuse := func(code string) reply { return fail(1, "adb: failed to install %s: Failure [%s]\n", path, code) }
	switch {
	case d.bootPolls > 0:
		return fail(1, "adb: failed to install %s: cmd: Can't find service: package\n", path)
	case err != nil || !strings.HasSuffix(path, ".apk"):
		return refuse("INSTALL_PARSE_FAILED_NOT_APK")
	case d.apps[name] != nil && d.apps[name].version > version:
		return refuse("INSTALL_FAILED_VERSION_DOWNGRADE")
	case d.apps[name] != nil:
		d.apps[name].stop()
	}
	d.apps[name] = &app{version: version}
	return say("Performing Streamed Install\nSuccess\n")
}

// reverse is a port of a device. All devices share this machine's loopback, so only tcp:0 is allowed.
type reverse struct {
	remote, local string
	close         func()
}

func (d *Device) reverse(args []string) reply {
	switch {
	case args[0] == "--list":
		var list strings.Builder
		for _, r := range d.reverses {
			fmt.Fprintf(&list, "host-15 %s %s\n", r.remote, r.local)
		}
		return say("%s\n", list.String())
	case args[0] == "--remove-all":
		d.unreverse(func(*reverse) bool { return true })
		return reply{}
	case len(args) == 2 && args[0] == "--remove":
		d.unreverse(func(r *reverse) bool { return r.remote == args[1] })
		return reply{}
	case len(args) != 2 || args[0] != "tcp:0" || !strings.HasPrefix(args[1], "tcp:"):
		return fail(1, "adb: error: cannot bind listener\n")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fail(1, "adb: error: cannot bind listener: %v\n", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go forward(ctx, conn, "127.0.0.1:"+strings.TrimPrefix(args[1], "tcp:"))
		}
	}()
	port := listener.Addr().(*net.TCPAddr).Port
	d.reverses = append(d.reverses, &reverse{fmt.Sprintf("tcp:%d", port), args[1], func() { _ = listener.Close(); cancel() }})
	return say("%d\n", port)
}

func (d *Device) unreverse(matches func(*reverse) bool) {
	d.reverses = slices.DeleteFunc(d.reverses, func(r *reverse) bool {
		if matches(r) {
			r.close()
		}
		return matches(r)
	})
}

// Reverses counts the device's reversed ports.
func (d *Device) Reverses() int {
	defer d.bed.lock()()
	return len(d.reverses)
}

func forward(ctx context.Context, from net.Conn, address string) {
	defer from.Close()
	to, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer to.Close()
	ctx, end := context.WithCancel(ctx)
	defer end()
	for _, way := range [][2]net.Conn{{from, to}, {to, from}} {
		go func() {
			_, _ = io.Copy(way[0], way[1])
			end()
		}()
	}
	<-ctx.Done()
}
