//go:build amd64 || arm64

package rawsock

import (
	"io"
	"math/bits"
	"net"
	"os"
	"strconv"
	"syscall"
	"unsafe"
)

// transfer calls recvfrom or sendto, and waits as long as the socket is not ready. The address may be nil.
func transfer(socket syscall.RawConn, call uintptr, data []byte, address *syscall.RawSockaddrInet6) (int, error) {
	var count uintptr
	var errno syscall.Errno
	try := func(fd uintptr) (done bool) {
		var size uint32
		if address != nil {
			size = syscall.SizeofSockaddrInet6
		}
		start, to := unsafe.Pointer(unsafe.SliceData(data)), unsafe.Pointer(address)
		// The net package repeats an interrupted call too. WebRTC would close the socket at the error.
		for errno = syscall.EINTR; errno == syscall.EINTR; {
			if call == syscall.SYS_SENDTO {
				count, _, errno = syscall.RawSyscall6(call, fd, uintptr(start), uintptr(len(data)), syscall.MSG_NOSIGNAL, uintptr(to), uintptr(size))
			} else {
				count, _, errno = syscall.RawSyscall6(call, fd, uintptr(start), uintptr(len(data)), 0, uintptr(to), uintptr(unsafe.Pointer(&size)))
			}
		}
		return errno != syscall.EAGAIN
	}
	name, wait := "recvfrom", socket.Read
	if call == syscall.SYS_SENDTO {
		name, wait = "sendto", socket.Write
	}
	if err := wait(try); err != nil {
		return 0, err
	}
	if errno != 0 {
		return 0, os.NewSyscallError(name, errno)
	}
	return int(count), nil
}

type streamConn struct {
	net.Conn
	socket syscall.RawConn
}

func stream(conn net.Conn) net.Conn {
	if system, ok := conn.(syscall.Conn); ok {
		if socket, err := system.SyscallConn(); err == nil {
			return &streamConn{conn, socket}
		}
	}
	return conn
}

func (c *streamConn) Read(into []byte) (int, error) {
	if len(into) == 0 {
		return 0, nil
	}
	n, err := transfer(c.socket, syscall.SYS_RECVFROM, into, nil)
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

func (c *streamConn) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		var n int
		n, err = transfer(c.socket, syscall.SYS_SENDTO, data[written:], nil)
		written += n
	}
	return written, err
}

type packetConn struct {
	net.PacketConn
	socket syscall.RawConn
}

func packets(conn net.PacketConn) net.PacketConn {
	if udp, ok := conn.(*net.UDPConn); ok {
		if socket, err := udp.SyscallConn(); err == nil {
			return &packetConn{conn, socket}
		}
	}
	return conn
}

func (c *packetConn) ReadFrom(into []byte) (int, net.Addr, error) {
	var address syscall.RawSockaddrInet6
	n, err := transfer(c.socket, syscall.SYS_RECVFROM, into, &address)
	if err != nil {
		return 0, nil, err
	}
	from := &net.UDPAddr{IP: address.Addr[:], Port: int(bits.ReverseBytes16(address.Port))}
	if address.Family == syscall.AF_INET {
		from.IP = asInet4(&address).Addr[:]
	} else if address.Scope_id != 0 {
		from.Zone = strconv.Itoa(int(address.Scope_id))
	}
	return n, from, nil
}

func (c *packetConn) WriteTo(data []byte, to net.Addr) (int, error) {
	udp, _ := to.(*net.UDPAddr)
	if udp == nil || udp.Zone != "" || udp.IP.To16() == nil {
		return c.PacketConn.WriteTo(data, to)
	}
	address := syscall.RawSockaddrInet6{Family: syscall.AF_INET6, Port: bits.ReverseBytes16(uint16(udp.Port))}
	// Linux takes an IPv4 address on a socket for both families too.
	if ip := udp.IP.To4(); ip != nil {
		address.Family, asInet4(&address).Addr = syscall.AF_INET, [4]byte(ip)
	} else {
		address.Addr = [16]byte(udp.IP)
	}
	return transfer(c.socket, syscall.SYS_SENDTO, data, &address)
}

// asInet4 is for an address of that family. It is shorter, and has the family and port in the same places.
func asInet4(address *syscall.RawSockaddrInet6) *syscall.RawSockaddrInet4 {
	return (*syscall.RawSockaddrInet4)(unsafe.Pointer(address))
}
