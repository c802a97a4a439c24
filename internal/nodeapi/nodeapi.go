// Package nodeapi is the JSON between a node manager and the control plane.
package nodeapi

import (
	"hash/fnv"
	"time"
)

// These routes take a Poll, a Report (add the node's name) and nothing (add a digest).
const (
	PollPath    = "/api/v1/node/assigned"
	ReportPath  = "/api/v1/node/reports/"
	PackagePath = "/api/v1/node/packages/"
)

// SlowestPoll is the longest time between a node's polls, and between its reports.
const SlowestPoll = 30 * time.Second

// FullAt is the share of its cores from which an agent takes no more players. It leaves room
// for the network, the garbage collector, and games that get busier.
const FullAt = 0.7

// Parts is the number of parts into which a node's list of games is cut. A change sends its part
// again and no other, and no replica need remember what a node was told.
const Parts = 64

// PartOf returns the number of the part that holds a game.
func PartOf(game string) int {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(game))
	return int(hash.Sum32() % Parts)
}

// Sums holds a checksum for each part. That of an empty one is 0.
type Sums [Parts]uint64

// Poll asks what has changed for a node.
type Poll struct {
	Node   string            `json:"node"`
	Labels map[string]string `json:"labels,omitempty"`
	Have   Sums              `json:"have"`
}

// Changes answers a Poll with the parts that differ from the node's.
type Changes struct {
	Parts []Part `json:"parts"`
}

// Part replaces the node's part with the same number.
type Part struct {
	Number int    `json:"number"`
	Sum    uint64 `json:"sum"`
	// Games maps the id of each to the digest of its current version.
	Games map[string]string `json:"games"`
}

// MaxProblems bounds those that a report spells out.
const MaxProblems = 100

// Report is how a node is doing. A game in a part that it has, and that it does not list, is ready.
type Report struct {
	Summary
	Have    Sums     `json:"have"`
	Pending []string `json:"pending,omitempty"`
	Bad     []string `json:"bad,omitempty"`
	// Instance is random, and new each time that the node starts.
	Instance string `json:"instance,omitempty"`
	// Stopped is set in a node's last report, which has nothing else.
	Stopped bool `json:"stopped,omitempty"`
}

// Summary is what operators see of a report.
type Summary struct {
	Labels   map[string]string `json:"labels"`
	Seats    int               `json:"seats"`
	InUse    int               `json:"in_use"`
	Draining bool              `json:"draining"`
	// Unsent counts the saves that the node holds and the database does not. With DiskFailing, some are in memory only.
	Unsent      int  `json:"unsent"`
	DiskFailing bool `json:"disk_failing"`
	// CPU is the share of the node's cores that its agents use, from 0 to 1.
	CPU         float64       `json:"cpu"`
	MemoryBytes uint64        `json:"memory_bytes"`
	Restarts    int           `json:"restarts"`
	Agents      []Agent       `json:"agents"`
	Packages    PackageCounts `json:"packages"`
	Problems    []Problem     `json:"problems"`
}

// Agent is one of a node's processes.
type Agent struct {
	// Kind is empty for the ordinary agent.
	Kind string `json:"kind,omitempty"`
	// State is "starting", "running" or "restarting".
	State       string `json:"state"`
	PID         int    `json:"pid"`
	Seats       int    `json:"seats"`
	InUse       int    `json:"in_use"`
	Restarts    int    `json:"restarts"`
	LastFailure string `json:"last_failure,omitempty"`
}

// PackageCounts counts a node's games by the state of their current versions.
type PackageCounts struct {
	Ready   int `json:"ready"`
	Pending int `json:"pending"`
	Bad     int `json:"bad"`
}

// Problem says why a node cannot play a version. With no game, it is about the node itself.
type Problem struct {
	Game    string `json:"game,omitempty"`
	Package string `json:"package,omitempty"`
	// Serving is the digest of the version that plays in its place, if one does.
	Serving string `json:"serving,omitempty"`
	Error   string `json:"error"`
}
