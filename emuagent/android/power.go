package android

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/emuagent/android/internal/tool"
)

// power turns a device on and off.
type power interface {
	// on does nothing to a device that is on.
	on(ctx context.Context) error
	// serial may fail for a while after on.
	serial(ctx context.Context) (string, error)
	// reset is for a device that does not boot.
	reset(ctx context.Context) error
	// release leaves things as the pool found them.
	release(ctx context.Context) error
}

// alwaysOn is the serial of a device that the pool cannot switch.
type alwaysOn string

func (alwaysOn) on(context.Context) error                 { return nil }
func (a alwaysOn) serial(context.Context) (string, error) { return string(a), nil }
func (alwaysOn) reset(context.Context) error              { return nil }
func (alwaysOn) release(context.Context) error            { return nil }

// readyMade is a Genymotion device that the operator made. It takes no licence to list, start and stop it.
type readyMade struct {
	gmtool  tool.GMTool
	name    string
	started bool
}

var errNoSuchVM = errors.New("there is no such Genymotion device; see `gmtool admin list`")

func findVM(ctx context.Context, gmtool tool.GMTool, name string) (tool.VM, error) {
	vms, err := gmtool.List(ctx)
	if err != nil {
		return tool.VM{}, err
	}
	i := slices.IndexFunc(vms, func(vm tool.VM) bool { return vm.Name == name || strings.EqualFold(vm.UUID, name) })
	if i < 0 {
		return tool.VM{}, errNoSuchVM
	}
	return vms[i], nil
}

func (r *readyMade) on(ctx context.Context) error {
	vm, err := findVM(ctx, r.gmtool, r.name)
	if err != nil || !vm.Off {
		return err
	}
	r.started = true
	return r.gmtool.Start(ctx, vm)
}

func (r *readyMade) serial(ctx context.Context) (string, error) {
	vm, err := findVM(ctx, r.gmtool, r.name)
	if err == nil && vm.Serial == "" {
		err = errors.New("it has no address for adb")
	}
	return vm.Serial, err
}

func (r *readyMade) reset(ctx context.Context) error {
	vm, err := findVM(ctx, r.gmtool, r.name)
	if err != nil || vm.Off {
		return err
	}
	return r.gmtool.Stop(ctx, vm)
}

func (r *readyMade) release(ctx context.Context) error {
	if !r.started {
		return nil
	}
	return r.reset(ctx)
}
