package translate

import (
	"github.com/tetratelabs/wazero/api"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/pages"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/translate/codegen"
)

// holdings is what a CPU must give back.
type holdings struct {
	linear pages.Memory
	// game is nil if nothing is translated.
	game *game

	// The instances of the game's modules, each made when it is first needed.
	dispatcher api.Module
	dispatch   api.Function
	instances  [maxBatches]api.Module
}

// instantiate puts the functions of a batch in the dispatcher's table.
func (h *holdings) instantiate(batch int) error {
	if h.instances[batch] != nil {
		return nil
	}
	engine := &h.game.translator.engine
	dispatcher, module := h.game.modulesOf(batch)
	if h.dispatcher == nil {
		instance, err := engine.instantiate(dispatcher, h.linear.Bytes, nil)
		if err != nil {
			return err
		}
		h.dispatcher, h.dispatch = instance, instance.ExportedFunction(codegen.Dispatch)
	}
	instance, err := engine.instantiate(module, h.linear.Bytes, h.dispatcher)
	if err == nil {
		h.instances[batch] = instance
	}
	return err
}

func (h *holdings) release() {
	for _, instance := range append(h.instances[:], h.dispatcher) {
		if instance != nil {
			discard(instance)
		}
	}
	if h.game != nil {
		h.game.translator.leave(h.game)
	}
	h.linear.Free()
}
