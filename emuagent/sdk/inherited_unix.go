//go:build unix

package sdk

import (
	"errors"
	"os"
	"syscall"
)

// inheritedDescriptor is the first after standard error.
const inheritedDescriptor = 3

// Inherited returns the socket of a program that an agent has started. The program's own children do not get it.
func Inherited() (*os.File, error) {
	if _, err := syscall.GetsockoptInt(inheritedDescriptor, syscall.SOL_SOCKET, syscall.SO_TYPE); err != nil {
		return nil, errors.New("descriptor 3 is no socket: this program is meant to be started by tilecast")
	}
	syscall.CloseOnExec(inheritedDescriptor)
	return os.NewFile(inheritedDescriptor, "agent"), nil
}
