package androidbed

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// SystemApps are those that each device comes with.
var SystemApps = []string{"android", "com.android.browser", "com.android.gallery3d", "com.android.shell"}

// Device is a phone, or a Genymotion device. The bed's mutex guards it.
type Device struct {
	bed    *Bed
	Serial string
	// name and uuid are empty unless it is Genymotion's.
	name, uuid string
	usb        bool

	on, connected bool
	// bootPolls is how many more times it will say that it has not booted.
	bootPolls int
	apps      map[string]*app
	reverses  []*reverse
}

type app struct {
	system  bool
	version int
	process *exec.Cmd
	ended   chan struct{}
}

func (b *Bed) add() *Device {
	b.made++
	d := &Device{bed: b, Serial: fmt.Sprintf("127.0.0.1:%d", 6554+b.made), apps: map[string]*app{}}
	for _, name := range SystemApps {
		d.apps[name] = &app{system: true}
	}
	b.devices = append(b.devices, d)
	return d
}

// AddPhone adds a device that is on. Unless its serial is an address, it is on USB, and adb knows of it.
func (b *Bed) AddPhone(serial string, usb bool) *Device {
	defer b.lock()()
	d := b.add()
	d.Serial, d.usb = serial, usb
	d.turnOn()
	return d
}

// AddVM adds a Genymotion device that is off.
func (b *Bed) AddVM(name string) *Device {
	defer b.lock()()
	return b.addVM(name)
}

func (b *Bed) addVM(name string) *Device {
	d := b.add()
	d.name, d.uuid = name, fmt.Sprintf("5ca1ab1e-0000-4000-8000-%012x", b.made)
	return d
}

// VMs returns the Genymotion devices by name.
func (b *Bed) VMs() map[string]*Device {
	defer b.lock()()
	vms := map[string]*Device{}
	for _, d := range b.devices {
		if d.uuid != "" {
			vms[d.name] = d
		}
	}
	return vms
}

// IsOn is true from the start of a boot.
func (d *Device) IsOn() bool {
	defer d.bed.lock()()
	return d.on
}

// TurnOn boots the device, or boots it again.
func (d *Device) TurnOn() {
	defer d.bed.lock()()
	d.turnOff()
	d.turnOn()
}

// TurnOff cuts the power. The apps and their data stay.
func (d *Device) TurnOff() {
	defer d.bed.lock()()
	d.turnOff()
}

func (d *Device) turnOn() { d.on, d.connected, d.bootPolls = true, d.usb, 2 }

func (d *Device) turnOff() {
	d.on, d.connected = false, false
	d.unreverse(func(*reverse) bool { return true })
	for _, a := range d.apps {
		a.stop()
	}
}

// Install puts an app there, as a person would have.
func (d *Device) Install(name string, version int) {
	defer d.bed.lock()()
	d.apps[name] = &app{version: version}
}

// Apps returns the versions of the apps that did not come with the device.
func (d *Device) Apps() map[string]int {
	defer d.bed.lock()()
	versions := map[string]int{}
	for name, a := range d.apps {
		if !a.system {
			versions[name] = a.version
		}
	}
	return versions
}

// SystemApps returns the names of the others, in order.
func (d *Device) SystemApps() []string {
	defer d.bed.lock()()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.apps)), func(name string) bool { return !d.apps[name].system })
}

// PID is that of an app's process, or 0.
func (d *Device) PID(name string) int {
	defer d.bed.lock()()
	if a := d.apps[name]; a != nil && a.running() {
		return a.process.Process.Pid
	}
	return 0
}

// Kill ends an app's process.
func (d *Device) Kill(name string) {
	defer d.bed.lock()()
	d.apps[name].stop()
}

// DataDir is an app's private folder.
func (d *Device) DataDir(name string) string {
	return filepath.Join(d.bed.dir, "data", fmt.Sprintf("%x", d.Serial), name)
}

func (d *Device) clear(name string) {
	d.apps[name].stop()
	d.bed.must(os.RemoveAll(d.DataDir(name)))
}

func (a *app) running() bool {
	select {
	case <-a.ended:
		return false
	default:
		return a.process != nil
	}
}

func (a *app) stop() {
	if a.running() {
		_ = a.process.Process.Kill()
		<-a.ended
	}
}
