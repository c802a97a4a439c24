package sdk

import (
	"errors"
	"os"
)

// Inherited fails on Windows, where an agent starts no programs.
func Inherited() (*os.File, error) {
	return nil, errors.New("on Windows tilecast does not start this program; have it connect with a token")
}
