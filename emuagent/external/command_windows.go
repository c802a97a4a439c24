package external

import (
	"errors"
	"net"
	"os"
	"syscall"
)

func socketPair() (net.Conn, *os.File, error) {
	return nil, nil, errors.New("on Windows an agent cannot start emulators; they can only connect to it")
}

func ownGroup() *syscall.SysProcAttr { return nil }

func killGroup(*os.Process) {}

func newFolder() (*os.File, error) { return nil, errors.ErrUnsupported }

func sweepFolders() {}
