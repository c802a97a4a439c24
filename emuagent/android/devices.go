package android

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tilecast/tilecast/emuagent/android/internal/tool"
)

const maxDevices = 64

// Devices says which tools and devices a node uses. A package has no say in it.
type Devices struct {
	// ADB and GMTool are paths. By default they are looked for by these names.
	ADB, GMTool string
	// Serials are devices that somebody else turns on, by adb's names for them.
	Serials []string
	// ReadyMade are Genymotion devices, by name or UUID.
	ReadyMade []string
	// Template is a Genymotion device, of which the pool makes Clones.
	Template string
	Clones   int
}

// Count is the number of devices.
func (d Devices) Count() int { return len(d.Serials) + len(d.ReadyMade) + d.Clones }

// Validate finds what is wrong without running a tool.
func (d Devices) Validate() error {
	switch {
	case d.Clones < 0 || d.Clones > maxDevices || d.Count() > maxDevices:
		return fmt.Errorf("a node may have from 0 to %d Android devices", maxDevices)
	case (d.Template == "") != (d.Clones == 0):
		return errors.New("clones need a template, and a template needs a number of clones")
	case d.Template != "" && slices.Contains(d.ReadyMade, d.Template):
		return fmt.Errorf("the template %q must stay off, so it cannot serve as a device too", d.Template)
	}
	seen := map[string]bool{}
	for _, name := range slices.Concat(d.Serials, d.ReadyMade) {
		switch {
		case strings.TrimSpace(name) == "" || strings.ContainsFunc(name, unicode.IsControl):
			return fmt.Errorf("%q is not the name of a device", name)
		case seen[tool.Serial(name)]:
			return fmt.Errorf("the device %q is named twice", name)
		}
		seen[tool.Serial(name)] = true
	}
	return nil
}

func (p *Pool) newDevices(clones *clones) []*device {
	var devices []*device
	add := func(name string, power power, record ledger) {
		devices = append(devices, &device{pool: p, name: name, power: power, ledger: record, log: p.config.Log.With("device", name)})
	}
	ledgers := filepath.Join(p.config.Dir, "installed")
	for _, serial := range p.config.Serials {
		add(serial, alwaysOn(tool.Serial(serial)), newLedger(ledgers, serial))
	}
	for _, name := range p.config.ReadyMade {
		add(name, &readyMade{gmtool: p.gmtool(), name: name}, newLedger(ledgers, name))
	}
	for n := range p.config.Clones {
		name := clones.prefix + strconv.Itoa(n+1)
		clones.inUse = append(clones.inUse, name)
		// A clone does not outlive the pool, so its ledger need not.
		add(name, &clone{readyMade: readyMade{gmtool: p.gmtool(), name: name}, pool: p}, newLedger(p.scratch(), name))
	}
	return devices
}

func (p *Pool) adb(serial string) tool.ADB {
	return tool.ADB{Program: tool.Program{Path: cmp.Or(p.config.ADB, "adb"), Scratch: p.scratch()}, Serial: serial}
}

func (p *Pool) gmtool() tool.GMTool {
	return tool.GMTool{Program: tool.Program{Path: cmp.Or(p.config.GMTool, "gmtool"), Scratch: p.scratch()}, Timeout: p.config.BootTimeout}
}
