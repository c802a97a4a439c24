// Package playpb is the protocol between a player and the agent. See docs/protocol.md.
package playpb

// Version is the protocol version that this package describes.
const Version = 1
