//go:build !linux || !(amd64 || arm64)

package rawsock

import "net"

func stream(conn net.Conn) net.Conn { return conn }

func packets(conn net.PacketConn) net.PacketConn { return conn }
