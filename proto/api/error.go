package api

import (
	"errors"
	"fmt"
	"time"
)

// Error is a failure that the caller may be told about. The server logs and hides any other.
type Error struct {
	Code     string         `json:"code" doc:"For programs. It never changes."`
	Message  string         `json:"message" doc:"For people, in English."`
	Position int            `json:"position,omitzero" doc:"The caller's position in the queue for a seat, from 1."`
	Change   *VersionChange `json:"change,omitempty" doc:"With harmful_version, what was refused."`
	Account  string         `json:"account,omitempty" doc:"With confirm_login, the name of the link's account."`

	// Status and RetryAfter travel in the HTTP header.
	Status     int           `json:"-"`
	RetryAfter time.Duration `json:"-"`
}

func (e *Error) Error() string { return e.Message }

// Failure is the body of every answer that is not a success.
type Failure struct {
	Error *Error `json:"error"`
}

// Code is a kind of Error. codes.go lists them all, each with its HTTP status.
type Code struct {
	Name   string
	Status int
}

// Errorf makes an Error of this kind.
func (c Code) Errorf(format string, args ...any) *Error {
	return &Error{Code: c.Name, Status: c.Status, Message: fmt.Sprintf(format, args...)}
}

// Is reports whether an error is of this kind, or wraps one that is.
func (c Code) Is(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Code == c.Name
}
