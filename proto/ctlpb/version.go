// Package ctlpb is the protocol between an agent and the control plane. See docs/protocol.md.
package ctlpb

// Version is the protocol version that this package describes.
const Version = 2

// Slots is how many snapshots a player can keep for each game, besides where they left off.
const Slots = 3
