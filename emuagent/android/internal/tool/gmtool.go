package tool

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// GMTool drives Genymotion Desktop.
type GMTool struct {
	Program
	// Timeout is how long an action may take, an hour at most.
	Timeout time.Duration
}

// VM is a Genymotion device. Commands take its UUID, since a name could be read as an option.
type VM struct {
	UUID, Name string
	// Off is false for a device that is starting or stopping, too.
	Off bool
	// Serial is empty until it has an address.
	Serial string
}

// List returns every device.
func (g GMTool) List(ctx context.Context) ([]VM, error) {
	output, err := g.admin(ctx, "list")
	if err != nil {
		return nil, err
	}
	return parseVMs(output), nil
}

// Clone copies a device that is off.
func (g GMTool) Clone(ctx context.Context, template VM, name string) error {
	_, err := g.admin(ctx, "clone", template.UUID, name)
	return err
}

// Start turns a device on.
func (g GMTool) Start(ctx context.Context, vm VM) error {
	_, err := g.admin(ctx, "start", vm.UUID)
	return err
}

// Stop turns a device off.
func (g GMTool) Stop(ctx context.Context, vm VM) error {
	_, err := g.admin(ctx, "stop", vm.UUID)
	return err
}

// Delete removes a device that is off.
func (g GMTool) Delete(ctx context.Context, vm VM) error {
	_, err := g.admin(ctx, "delete", vm.UUID)
	return err
}

var gmtoolExits = map[int]string{
	1:  "this version of gmtool does not know the command",
	2:  "gmtool refused a value",
	4:  "the hypervisor does not answer; restart Genymotion",
	5:  "Genymotion has no such device",
	6:  "Genymotion cannot sign in, which its licence needs; see `gmtool config --email --password`",
	7:  "the Genymotion licence key could not be registered; see `gmtool license register`",
	8:  "the Genymotion licence could not be activated; see `gmtool license count`",
	9:  "the Genymotion licence is not activated; see `gmtool license info`",
	10: "the Genymotion licence key is not valid; see `gmtool license info`",
	12: "the device cannot be stopped",
	// Genymobile's own documents give both meanings.
	13: "the device cannot be started, or the command needs a paid Genymotion licence",
	14: "this needs a paid Genymotion licence; without one, use ready-made devices",
}

func (g GMTool) admin(ctx context.Context, action string, args ...string) (string, error) {
	// It gets the time to give up by itself, and say why.
	const grace = 10 * time.Second
	seconds := strconv.Itoa(int(min(max(g.Timeout, time.Second), time.Hour).Seconds()))
	output, exit, err := g.run(ctx, g.Timeout+grace, append([]string{"--timeout", seconds, "admin", action}, args...)...)
	switch meaning, known := gmtoolExits[exit]; {
	case err != nil:
		return "", fmt.Errorf("gmtool admin %s: %w", action, err)
	case known:
		return "", fmt.Errorf("gmtool admin %s: %s (exit code %d: %s)", action, meaning, exit, gist(output))
	case exit != 0:
		return "", fmt.Errorf("gmtool admin %s failed (exit code %d: %s)", action, exit, gist(output))
	}
	return output, nil
}

// parseVMs reads rows of "state | serial | UUID | name", and passes over all else.
func parseVMs(table string) []VM {
	var vms []VM
	for row := range strings.Lines(table) {
		cells := strings.SplitN(row, "|", 4)
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if len(cells) < 4 || !isUUID(cells[2]) {
			continue
		}
		vm := VM{UUID: cells[2], Name: cells[3], Off: strings.EqualFold(cells[0], "off")}
		if !vm.Off && !strings.HasPrefix(cells[1], "0.0.0.0") {
			vm.Serial = Serial(cells[1])
		}
		vms = append(vms, vm)
	}
	return vms
}

func isUUID(text string) bool {
	return len(text) == 36 && text[0] != '-' && strings.Trim(text, "0123456789abcdefABCDEF-") == ""
}
