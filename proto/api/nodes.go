package api

import "time"

// Node is one machine of the fleet: what it has been told to do, and how it is doing.
type Node struct {
	Name string `json:"name"`
	NodeSpec
	NodeStatus
}

// NodeSpec is what a node has been told to do. It is stored, and so outlives the node and the server.
type NodeSpec struct {
	Drain *Drain `json:"drain,omitempty" doc:"The order to send its games elsewhere and take no more."`
}

// Drain is an order to drain a node.
type Drain struct {
	By        Drainer   `json:"by" enum:"operator,autoscaler"`
	Operator  string    `json:"operator,omitempty" doc:"The name of the operator's account or token."`
	Since     time.Time `json:"since"`
	RemovedAt time.Time `json:"removed_at,omitzero" doc:"When the autoscaler last asked its provider to end the node."`
}

// DrainPreview is what a node's drain would leave with no node.
type DrainPreview struct {
	Games   []AssignedGame `json:"games" doc:"Those that no other node can run now, the most played first."`
	Players int            `json:"players" doc:"Those on the node whose game cannot go on elsewhere."`
}

// Drainer is who ordered a drain. The autoscaler leaves an operator's drain alone.
type Drainer string

// The values of Drainer.
const (
	ByOperator   Drainer = "operator"
	ByAutoscaler Drainer = "autoscaler"
)

// NodeStatus is how a node is doing, by its agents' links and its manager's last report.
// Where both tell of something, the links count, since they are fresher.
type NodeStatus struct {
	State    NodeState `json:"state" enum:"serving,full,draining,drained,down"`
	Draining bool      `json:"draining" doc:"It takes no players, because of a drain or because it is stopping."`
	NodeSummary
	BytesPerSecond int         `json:"bytes_per_second" doc:"Picture and sound sent, over the last 10 seconds."`
	Links          []AgentLink `json:"links" doc:"Its agents that are linked to the server, oldest first."`
	SeenAt         time.Time   `json:"seen_at,omitzero" doc:"When its manager last reported. The node inside serve has no manager."`
}

// NodeState sums a node up in one word.
type NodeState string

// The values of NodeState.
const (
	NodeServing  NodeState = "serving"
	NodeFull     NodeState = "full"     // no seat is free, or no CPU is left
	NodeDraining NodeState = "draining" // games or unsent saves have yet to leave
	NodeDrained  NodeState = "drained"  // nothing is left on it
	NodeDown     NodeState = "down"     // no agent is linked
)

// NodeSummary is the part of a node's status that its manager reports.
type NodeSummary struct {
	Labels      map[string]string `json:"labels"`
	Seats       int               `json:"seats"`
	InUse       int               `json:"in_use"`
	Unsent      int               `json:"unsent" doc:"Saves that it holds and the database does not."`
	DiskFailing bool              `json:"disk_failing" doc:"It cannot write to its disk, so some of those are in memory only."`
	CPU         float64           `json:"cpu" doc:"The share of its cores that its agents and their children use, from 0 to 1."`
	MemoryBytes uint64            `json:"memory_bytes"`
	Restarts    int               `json:"restarts" doc:"Of its agents, since the node started."`
	Agents      []AgentProcess    `json:"agents"`
	Packages    PackageCounts     `json:"packages"`
	Problems    []Problem         `json:"problems" doc:"The first 100."`
}

// MaxProblems bounds NodeSummary.Problems.
const MaxProblems = 100

// AgentProcess is an agent as its manager sees it.
type AgentProcess struct {
	Kind        string `json:"kind,omitempty" doc:"Absent for the ordinary agent."`
	State       string `json:"state" enum:"starting,running,restarting"`
	PID         int    `json:"pid"`
	Seats       int    `json:"seats"`
	InUse       int    `json:"in_use"`
	Restarts    int    `json:"restarts"`
	LastFailure string `json:"last_failure,omitempty"`
}

// AgentLink is an agent as the server sees it on its link.
type AgentLink struct {
	ID             string            `json:"id" doc:"New each time that the agent starts."`
	Name           string            `json:"name" doc:"That of its node."`
	Labels         map[string]string `json:"labels"`
	NodeState      NodeState         `json:"node_state" enum:"serving,full,draining,drained"`
	Seats          []SeatState       `json:"seats" enum:"idle,waiting,busy,held"`
	BytesPerSecond int               `json:"bytes_per_second"`
	Draining       bool              `json:"draining"`
	Unsent         int               `json:"unsent"`
	DiskFailing    bool              `json:"disk_failing"`
	Load           AgentLoad         `json:"load"`
}

// InUse counts the seats that are not idle.
func (a AgentLink) InUse() (seats int) {
	for _, state := range a.Seats {
		if state != SeatIdle {
			seats++
		}
	}
	return seats
}

// AgentLoad is the load by which players are placed.
type AgentLoad struct {
	CPU         float32 `json:"cpu" doc:"The share of its cores that games take, from 0 to 1."`
	MemoryBytes uint64  `json:"memory_bytes"`
	Full        bool    `json:"full" doc:"Another game would slow down those that run."`
}

// SeatState says what a seat is doing.
type SeatState string

// The values of SeatState.
const (
	SeatIdle    SeatState = "idle"
	SeatWaiting SeatState = "waiting" // for its player to connect
	SeatBusy    SeatState = "busy"
	SeatHeld    SeatState = "held" // until its player returns
)

// PackageCounts counts a node's games by the state of their current versions.
type PackageCounts struct {
	Ready   int `json:"ready"`
	Pending int `json:"pending"`
	Bad     int `json:"bad"`
}

// Problem says why a node cannot play a version of a game.
type Problem struct {
	Game    string `json:"game,omitempty" doc:"Absent where the problem is the node's own."`
	Package string `json:"package,omitempty"`
	Serving string `json:"serving,omitempty" doc:"The digest of the version that plays in its place, if any."`
	Error   string `json:"error"`
}

// NodeReport is what a node's manager sends every few seconds.
type NodeReport struct {
	NodeSummary
	ETag     string   `json:"etag,omitempty" doc:"That of the node's list of games. A game in it that is not named below is ready."`
	Pending  []string `json:"pending,omitempty"`
	Bad      []string `json:"bad,omitempty"`
	Instance string   `json:"instance,omitempty" doc:"Random, and new each time that the node starts."`
	Stopped  bool     `json:"stopped,omitempty" doc:"The node has stopped, and this is its last report."`
}

// NodeGames answers a NodeReport with the games that are assigned to the node.
type NodeGames struct {
	ETag  string            `json:"etag"`
	Games map[string]string `json:"games,omitempty" doc:"The digest of each game's current version. Absent if the report had this etag."`
}

// AssignedGame is the current version of a game that is assigned to a node.
type AssignedGame struct {
	Game    string `json:"game"`
	Title   string `json:"title"`
	Version int    `json:"version"`
	Package string `json:"package"`
}

// NodePackage is an AssignedGame with its state on the node.
type NodePackage struct {
	AssignedGame
	State   string `json:"state" enum:"ready,pending,bad" doc:"It is pending until the node confirms one of the others."`
	Serving string `json:"serving,omitempty" doc:"The digest of the version that plays in place of a bad one, if any."`
	Error   string `json:"error,omitempty"`
}

// Assignment says which nodes have a game: those that it names, and those with any of its labels.
type Assignment struct {
	Game   string   `json:"game"`
	Title  string   `json:"title"`
	All    bool     `json:"all"`
	Nodes  []string `json:"nodes"`
	Labels []string `json:"labels" doc:"Each is like region=eu."`
}

// AssignmentEdit replaces an Assignment.
type AssignmentEdit struct {
	NodeChoice
	Game  string      `json:"game,omitempty" doc:"Ignored, so that an assignment can be sent back as it was shown."`
	Title string      `json:"title,omitempty" doc:"Ignored likewise."`
	Was   *NodeChoice `json:"was,omitempty" doc:"What the caller last saw. If the game has another assignment, the answer is 409."`
}

// NodeChoice has all, or the lists; empty ones mean no node.
type NodeChoice struct {
	All    bool     `json:"all,omitempty"`
	Nodes  []string `json:"nodes,omitzero"`
	Labels []string `json:"labels,omitzero"`
}

// AssignmentsEdit gives many games one assignment.
type AssignmentsEdit struct {
	Games []string `json:"games" maxItems:"10000" doc:"Their ids."`
	NodeChoice
}

// The pages of the lists of these types.
type (
	NodeList struct {
		Nodes []Node `json:"nodes"`
		Paging
	}
	ReportList struct {
		Reports []Node `json:"reports"`
		Paging
	}
	AgentList struct {
		Nodes []AgentLink `json:"nodes"`
		Paging
	}
	NodePackageList struct {
		Packages []NodePackage `json:"packages"`
		Paging
	}
	AssignmentList struct {
		Assignments []Assignment `json:"assignments"`
		Paging
	}
)
