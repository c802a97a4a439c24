// Package nodeapi holds the rules that nodes and the control plane share: names, labels, paths and limits.
package nodeapi

import "time"

// A node's name follows StatusPath, and a package's digest follows PackagePath.
const (
	StatusPath  = "/api/v1/node/status/"
	PackagePath = "/api/v1/node/packages/"
)

// SlowestPoll is the longest time between two of a node's reports.
const SlowestPoll = 30 * time.Second

// FullAt is the share of its cores from which an agent takes no more players. It leaves room
// for the network, the garbage collector, and games that get busier.
const FullAt = 0.7
