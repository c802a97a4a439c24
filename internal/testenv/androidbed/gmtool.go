package androidbed

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func (b *Bed) gmtool(args []string) reply {
	if len(args) > 1 && args[0] == "--timeout" {
		if seconds, err := strconv.Atoi(args[1]); err != nil || seconds < 0 || seconds > 3600 {
			return fail(2, "Invalid timeout\n")
		}
		args = args[2:]
	}
	switch {
	case len(args) < 2 || args[0] != "admin":
		return fail(1, "Unknown command\n")
	case args[1] == "list":
		return b.listVMs()
	case len(args) < 3 || args[1] == "clone" && len(args) < 4:
		return fail(11, "Missing argument\n")
	}
	i := slices.IndexFunc(b.devices, func(d *Device) bool { return d.uuid != "" && (d.uuid == args[2] || d.name == args[2]) })
	if i < 0 {
		return fail(5, "Unable to find the virtual device\n")
	}
	switch d, action := b.devices[i], args[1]; {
	case action == "start" && d.on:
		return fail(13, "Unable to start the virtual device\n")
	case action == "start":
		d.turnOn()
	case action == "stop" && !d.on:
		return fail(12, "Unable to stop the virtual device\n")
	case action == "stop":
		d.turnOff()
	case d.on:
		return fail(3, "The virtual device is running\n")
	case action == "delete":
		b.devices = slices.Delete(b.devices, i, i+1)
	case action == "clone":
		return b.clone(d, args[3])
	default:
		return fail(1, "Unknown command\n")
	}
	return reply{}
}

func (b *Bed) clone(template *Device, name string) reply {
	if slices.ContainsFunc(b.devices, func(d *Device) bool { return d.name == name }) {
		return fail(3, "A virtual device with this name exists\n")
	}
	clone := b.addVM(name)
	for name, a := range template.apps {
		clone.apps[name] = &app{system: a.system, version: a.version}
	}
	return reply{}
}

func (b *Bed) listVMs() reply {
	var table strings.Builder
	table.WriteString(" State    |   ADB Serial    |                UUID                |      Name\n" +
		"----------+-----------------+------------------------------------+---------------\n")
	for _, d := range b.devices {
		state, serial := "Off", "0.0.0.0"
		if d.on {
			state, serial = "On", d.Serial
		}
		if d.uuid != "" {
			fmt.Fprintf(&table, "%9s |%16s |%s| %s\n", state, serial, d.uuid, d.name)
		}
	}
	return reply{0, table.String()}
}
