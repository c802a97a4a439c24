// Package rawsock reads and writes sockets without telling Go's scheduler of each system call.
//
// An ordinary call wakes the runtime's monitor thread, which then looks at the process every 20 µs until that is idle
// again. A game works for a moment and rests, 60 times a second, and so the monitor would take as much CPU as coding
// its sound. The net package's sockets never block in a call, so there is nothing for it to find.
package rawsock

import "net"

// Stream returns a connection that behaves as conn does.
func Stream(conn net.Conn) net.Conn { return stream(conn) }

// Packets returns a socket that behaves as conn does.
func Packets(conn net.PacketConn) net.PacketConn { return packets(conn) }
