// Package formfile reads an uploaded file from a multipart form, within a limit.
package formfile

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/httpapi"
)

const (
	// formOverhead is room for a form's boundaries, headers and other fields.
	formOverhead = 64 << 10
	// timeLimit frees the turn of an upload that has stalled.
	timeLimit = 10 * time.Minute
)

func errTooLarge(limit int) error {
	return httpapi.Errorf(http.StatusRequestEntityTooLarge, "too_large", "the file is over the limit of %d MiB", limit>>20)
}

// CheckLength is the part of Read that needs only the headers, for a caller that is about to wait.
func CheckLength(r *http.Request, limit int) error {
	if r.ContentLength > int64(limit+formOverhead) {
		return errTooLarge(limit)
	}
	return nil
}

// Read returns the one file in the multipart field "file".
func Read(w http.ResponseWriter, r *http.Request, limit int) (name string, data []byte, err error) {
	if err := CheckLength(r, limit); err != nil {
		return "", nil, err
	}
	r.Body = http.MaxBytesReader(w, r.Body, int64(limit+formOverhead))
	// Not every ResponseWriter has deadlines.
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(timeLimit))
	files, err := readFileFields(r)
	if err == nil {
		_ = connection.SetReadDeadline(time.Time{})
	}
	_, over := errors.AsType[*http.MaxBytesError](err)
	switch {
	case over || len(files) > 0 && len(files[0].data) > limit:
		return "", nil, errTooLarge(limit)
	case err != nil:
		return "", nil, httpapi.BadRequest(`send a multipart form with the field "file": %v`, err)
	case len(files) != 1:
		return "", nil, httpapi.BadRequest(`send one file, in the field "file"; the form has %d`, len(files))
	}
	return files[0].name, files[0].data, nil
}

type formFile struct {
	name string
	data []byte
}

func readFileFields(r *http.Request) (files []formFile, err error) {
	form, err := r.MultipartReader()
	if err != nil {
		return nil, err
	}
	for {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // A form that is cut short gives a wrapped EOF.
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		if part.FormName() != "file" {
			continue
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return nil, fmt.Errorf("the file was cut short: %w", err)
		}
		// Some clients send the whole path, as Windows writes it.
		files = append(files, formFile{strings.ReplaceAll(part.FileName(), `\`, "/"), data})
	}
}
