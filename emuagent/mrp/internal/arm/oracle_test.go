package arm

import (
	"bytes"
	"encoding/binary"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
)

// These mirror testdata/oracle.c.
const (
	oracleMemorySize = 0x4000
	oracleCodeSize   = 0x1000
)

const (
	oracleExecuted = iota
	oracleUndefined
	oracleStrayStore
	oracleIncomparable
)

type oracleRegisters struct {
	R    [16]uint32
	CPSR uint32
}

type oracleStep struct {
	Before      oracleRegisters
	Instruction uint32 // four bytes of code, so in Thumb state also the instruction after
}

type oracleOutcome struct {
	After   oracleRegisters
	Status  uint32
	Changes [16]struct{ Address, Value uint32 } // the unused ones have address zero
}

const cpsrThumb = 1 << 5

func (o oracleRegisters) state() State {
	set := func(position int) bool { return o.CPSR>>position&1 != 0 }
	thumb := o.CPSR&cpsrThumb != 0
	o.R[PC] = align(o.R[PC], thumb)
	return State{R: o.R, N: set(31), Z: set(30), C: set(29), V: set(28), Q: set(27), Thumb: thumb}
}

// askOracle runs each step on Unicorn, an emulator that shares nothing with this one.
func askOracle(t *testing.T, image []byte, steps []oracleStep) []oracleOutcome {
	t.Helper()
	compiler := testenv.Tool(t, "cc", "clang", "gcc")
	probe := exec.CommandContext(t.Context(), compiler, "-fsyntax-only", "-x", "c", "-")
	probe.Stdin = strings.NewReader("#include <unicorn/unicorn.h>\n")
	if probe.Run() != nil {
		testenv.Missing(t, "libunicorn-dev")
	}
	program := filepath.Join(t.TempDir(), "oracle")
	build := exec.CommandContext(t.Context(), compiler, "-O1", "-o", program, "testdata/oracle.c", "-lunicorn")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building the oracle: %v\n%s", err, output)
	}

	input, err := binary.Append(bytes.Clone(image), binary.NativeEndian, steps)
	if err != nil {
		t.Fatal(err)
	}
	oracle := exec.CommandContext(t.Context(), program)
	oracle.Stdin, oracle.Stderr = bytes.NewReader(input), t.Output()
	output, err := oracle.Output()
	if err != nil {
		t.Fatalf("running the oracle: %v", err)
	}
	outcomes := make([]oracleOutcome, len(steps))
	if _, err := binary.Decode(output, binary.NativeEndian, outcomes); err != nil {
		t.Fatalf("reading the oracle's outcomes: %v", err)
	}
	return outcomes
}
