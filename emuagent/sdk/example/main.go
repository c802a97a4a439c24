// Example is a small outside emulator: a pen that draws. The directions and a finger move it,
// select or A gives the next ink, which is saved, 5 or B sounds a tone, and the right soft key exits.
//
//	example [-free] [-connect HOST:PORT -token TOKEN]
package main

import (
	"flag"
	"io"
	"log"
	"net"
	"sync"
	"time"

	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/proto/emupb"
)

func main() {
	free := flag.Bool("free", false, "Run by a clock of its own, as an app does.")
	address := flag.String("connect", "", "A node's --program-listen. Without it, the program expects to be started by tilecast.")
	token := flag.String("token", "", "The token of the node's --program-token.")
	flag.Parse()

	var socket io.ReadWriter
	var err error
	if *address != "" {
		socket, err = net.Dial("tcp", *address)
	} else {
		socket, err = sdk.Inherited()
	}
	if err != nil {
		log.Fatal(err)
	}
	var emulator sdk.Emulator = &pen{}
	if *free {
		emulator = &freePen{}
	}
	identity := sdk.Identity{Name: "pen", Token: *token, Deterministic: !*free, StateVersion: "1"}
	if err := sdk.Serve(socket, identity, emulator); err != nil {
		log.Fatal(err)
	}
}

// freePen has no Step, so it runs freely. Its loop and Serve share the pen under a lock.
type freePen struct {
	mu   sync.Mutex
	pen  pen
	keys sdk.Keys
}

func (f *freePen) Start(host *sdk.Host, game sdk.Game) error {
	if err := f.pen.Start(host, game); err != nil {
		return err
	}
	go func() {
		for tick := time.Tick(frameTime); host.Wait(); <-tick {
			f.mu.Lock()
			_, err := f.pen.Step(f.keys)
			f.mu.Unlock()
			if err != nil {
				host.End(err)
			}
		}
	}()
	return nil
}

func (f *freePen) Input(input *emupb.Input) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.keys = f.keys.After(input)
	f.pen.Input(input)
}

func (f *freePen) Stop() {}
