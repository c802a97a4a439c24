package translate

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// hasCompiler reports whether wazero compiles for this platform. Its interpreter is of no use here.
func hasCompiler() bool {
	return (runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64") &&
		slices.Contains([]string{"linux", "darwin", "windows", "freebsd", "netbsd"}, runtime.GOOS)
}

var errNoEngine = errors.New("wazero did not start")

// engine is wazero, which is started on first use.
type engine struct {
	start   sync.Once
	runtime wazero.Runtime
}

func (e *engine) compile(module []byte) (wazero.CompiledModule, error) {
	ctx := context.Background()
	e.start.Do(func() {
		e.runtime = wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigCompiler().WithDebugInfoEnabled(false))
	})
	if e.runtime == nil {
		return nil, errNoEngine
	}
	return e.runtime.CompileModule(ctx, module)
}

// instantiate makes an instance whose memory is the given bytes, and whose table is that of owner.
func (e *engine) instantiate(compiled wazero.CompiledModule, memory []byte, owner api.Module) (api.Module, error) {
	ctx := experimental.WithMemoryAllocator(context.Background(), lentMemory(memory))
	ctx = experimental.WithImportResolver(ctx, func(string) api.Module { return owner })
	// The default source of randomness would take 5 KB in each instance.
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions().WithRandSource(strings.NewReader(""))
	return e.runtime.InstantiateModule(ctx, compiled, config)
}

// lentMemory is a linear memory that wazero neither allocates nor frees.
type lentMemory []byte

func (m lentMemory) Allocate(_, _ uint64) experimental.LinearMemory { return m }
func (m lentMemory) Reallocate(size uint64) []byte                  { return m[:size] }
func (lentMemory) Free()                                            {}

// discard closes a module or an instance, which can fail only in closing files. Ours have none.
func discard(closer api.Closer) { _ = closer.Close(context.Background()) }
