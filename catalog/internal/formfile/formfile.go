// Package formfile reads an uploaded file from a multipart form, within limits of size and time.
package formfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/tilecast/tilecast/proto/api"
)

// formOverhead is room for a form's boundaries, headers and other fields.
const formOverhead = 64 << 10

var errStalled = api.CutShort.Errorf("the upload stalled or was too slow; send it again")

func errTooLarge(limit int) error {
	return api.TooLarge.Errorf("the file is over the limit of %d MiB", limit>>20)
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
	var buffer bytes.Buffer
	if name, err = copyFile(&buffer, w, r, limit); err != nil {
		return "", nil, err
	}
	return name, buffer.Bytes(), nil
}

// copyFile writes the form's one file to out, and returns its name.
func copyFile(out io.Writer, w http.ResponseWriter, r *http.Request, limit int) (string, error) {
	if err := CheckLength(r, limit); err != nil {
		return "", err
	}
	body := newTimedBody(w, r)
	r.Body = http.MaxBytesReader(w, body, int64(limit+formOverhead))
	names, size, err := copyFileFields(out, r)
	if err == nil {
		body.finish()
	}
	_, over := errors.AsType[*http.MaxBytesError](err)
	switch {
	case over || size > int64(limit):
		return "", errTooLarge(limit)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return "", errStalled
	case err != nil:
		return "", api.BadRequest.Errorf(`send a multipart form with the field "file": %v`, err)
	case len(names) != 1:
		return "", api.BadRequest.Errorf(`send one file, in the field "file"; the form has %d`, len(names))
	}
	return names[0], nil
}

func copyFileFields(out io.Writer, r *http.Request) (names []string, size int64, err error) {
	form, err := r.MultipartReader()
	if err != nil {
		return nil, 0, err
	}
	// A second file is an error already, and the names of any more would only take memory.
	for len(names) < 2 {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // A form that is cut short gives a wrapped EOF.
			break
		}
		if err != nil {
			return nil, 0, err
		}
		if part.FormName() != "file" {
			continue
		}
		if size, err = io.Copy(out, part); err != nil {
			return nil, 0, fmt.Errorf("the file was cut short: %w", err)
		}
		// Some clients send the whole path, as Windows writes it.
		names = append(names, strings.ReplaceAll(part.FileName(), `\`, "/"))
	}
	return names, size, nil
}
