package nodemgr

import (
	"encoding/json"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/nodeapi"
)

// The manager and an agent exchange lines of JSON on the agent's standard input and output.
// No other user can read those, and the system closes them when either process ends.

// pipeVersion is that of these messages. The two ends may differ if the binary is replaced under a running manager.
const pipeVersion = 2

// ordinary is the kind of the agent that every node has.
const ordinary = ""

// Orders is what an agent is started with.
type Orders struct {
	// These are the manager's, from its Config.
	Args            []string
	Name, NodeToken string
	// Kind is empty for the ordinary agent, and otherwise as Config.Validate gave it.
	Kind string
	// Number is 0 for the ordinary agent. The others count from 1, and may choose a port by it.
	Number int
	// Dir is a folder for this kind of agent alone, which need not exist yet. All share UnsentDir.
	Dir, UnsentDir string
}

// Inventory is what an agent is to play.
type Inventory struct {
	// Games maps each game of an agent's own kind to its version. The ordinary agent gets none.
	Games map[string]string
	// Lacks lists the games that the ordinary agent must not be given.
	Lacks []string
}

func (s Inventory) equal(other Inventory) bool {
	return maps.Equal(s.Games, other.Games) && slices.Equal(s.Lacks, other.Lacks)
}

// down is a message from the manager. The first has Start and Inventory.
type down struct {
	Start     *start     `json:",omitempty"`
	Inventory *Inventory `json:",omitempty"`
	Answer    *answer    `json:",omitempty"`
	// Leave is how long the agent may take to drain, before it stops.
	Leave *time.Duration `json:",omitempty"`
}

type start struct {
	Version int
	Orders
	Packages                                 packageDir
	DrainTimeout, HeartbeatEvery, StuckAfter time.Duration
}

// up is a message from an agent.
type up struct {
	// Status comes at each heartbeat.
	Status  *nodeapi.AgentStatus `json:",omitempty"`
	Request *request             `json:",omitempty"`
	// Failure is why the agent is about to end. If it was stopping, it failed to do so in good order.
	Failure string `json:",omitempty"`
}

// request asks for a version to be put on disk. With Game, an older version of that game will do.
// With Again, the manager checks a file that it takes for sound.
type request struct {
	ID           uint64
	Game, Digest string
	Again        bool
}

type answer struct {
	ID            uint64
	Digest, Error string
}

// sender is safe for concurrent use. It blocks while the other process does not read.
type sender[Message any] struct {
	mu  sync.Mutex
	out io.Writer
}

// send ignores a failure, which means that the other process has gone. The reader finds that out.
func (s *sender[Message]) send(message Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = json.NewEncoder(s.out).Encode(message)
}

// notifier wakes one goroutine, once for any number of notifications.
type notifier chan struct{}

func newNotifier() notifier { return make(notifier, 1) }

func (n notifier) notify() {
	select {
	case n <- struct{}{}:
	default:
	}
}
