package emutest

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/tilecast/tilecast/emuagent/emu"
)

func snapshotWithoutSaves(machine emu.Machine) ([]byte, error) {
	separate, ok := machine.(emu.SeparateSnapshotter)
	if !ok {
		return nil, errors.New("SeparateSaves is true, and the machine is no SeparateSnapshotter")
	}
	return separate.SnapshotWithoutSaves()
}

func (s Subject) separateRestorer(t *testing.T) emu.SeparateRestorer {
	runtime, ok := s.Runtime.(emu.SeparateRestorer)
	if !ok {
		t.Fatal("SeparateSaves is true, and the runtime is no SeparateRestorer")
	}
	return runtime
}

func (s Subject) restoresWithSeparateSaves(t *testing.T) {
	runtime := s.separateRestorer(t)
	s.continuesFromMoments(t, snapshotWithoutSaves, func(m moment, emit func(emu.Event)) (emu.Machine, error) {
		given := cloneFiles(m.saves)
		machine, err := runtime.RestoreWithSaves(s.Game, m.snapshot, given, emit)
		for _, data := range given {
			clear(data) // The caller still owns them.
		}
		return machine, err
	})
}

func (s Subject) refusesOtherSaves(t *testing.T) {
	const name = "emutest.bin"
	noise := make([]byte, 256<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // It never fails.
	runtime, p := s.separateRestorer(t), s.start(t, emu.Files{name: noise})
	p.playUntil(s.Duration / 10)
	saves := p.machine.Saves()
	whole, err := p.machine.Snapshot()
	if err != nil {
		t.Fatalf("Snapshot: %v", err)
	}
	bare, err := snapshotWithoutSaves(p.machine)
	if err != nil {
		t.Fatalf("SnapshotWithoutSaves: %v", err)
	}
	if len(bare) > len(whole)-len(noise)/2 {
		t.Errorf("a snapshot has %d bytes with %d of saves, and %d without", len(whole), len(noise), len(bare))
	}

	for what, change := range map[string]func(emu.Files){
		"a file less":    func(files emu.Files) { delete(files, name) },
		"a file more":    func(files emu.Files) { files["more"] = nil },
		"a changed file": func(files emu.Files) { files[name][0] ^= 1 },
		"a renamed file": func(files emu.Files) { files["renamed"] = files[name]; delete(files, name) },
	} {
		other := cloneFiles(saves)
		change(other)
		if machine, err := runtime.RestoreWithSaves(s.Game, bare, other, func(emu.Event) {}); err == nil {
			machine.Close()
			t.Errorf("a snapshot was restored with %s", what)
		}
	}
	if machine, err := s.Runtime.Restore(s.Game, bare, func(emu.Event) {}); err == nil {
		machine.Close()
		t.Error("a snapshot was restored without its saves")
	}

	machine, err := runtime.RestoreWithSaves(s.Game, whole, emu.Files{"other": nil}, func(emu.Event) {})
	if err != nil {
		t.Fatalf("RestoreWithSaves of a whole snapshot: %v", err)
	}
	defer machine.Close()
	if !sameFiles(machine.Saves(), saves) {
		t.Error("a whole snapshot did not bring its own saves")
	}
}
