// Package formfile reads uploaded files from a multipart form, within limits of size and time.
package formfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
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

// Form is what an upload holds.
type Form struct {
	// Name is that of the first file.
	Name  string
	Files map[string][]byte
}

// Read returns the one file in the field "file". If maxFiles is above 1, the form may repeat the field "files"
// instead, with each file named by its percent-encoded path. The limit is on the bytes of all files together.
func Read(w http.ResponseWriter, r *http.Request, limit, maxFiles int) (Form, error) {
	form := Form{Files: map[string][]byte{}}
	err := eachFile(w, r, limit, maxFiles, func(name string, content io.Reader) (int64, error) {
		if _, repeated := form.Files[name]; repeated {
			return 0, fmt.Errorf("%q is given twice", name)
		}
		data, err := io.ReadAll(content)
		form.Name, form.Files[name] = cmp.Or(form.Name, name), data
		return int64(len(data)), err
	})
	return form, err
}

// takeFile reads one file of a form, and returns its size.
type takeFile func(name string, content io.Reader) (int64, error)

// eachFile is Read for a caller that stores the files itself.
func eachFile(w http.ResponseWriter, r *http.Request, limit, maxFiles int, take takeFile) error {
	if err := CheckLength(r, limit); err != nil {
		return err
	}
	body := newTimedBody(w, r)
	r.Body = http.MaxBytesReader(w, body, int64(limit+formOverhead))
	size, err := eachPart(r, maxFiles, take)
	_, over := errors.AsType[*http.MaxBytesError](err)
	switch {
	case over || size > int64(limit):
		return errTooLarge(limit)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errStalled
	case errors.Is(err, io.ErrUnexpectedEOF):
		return api.BadRequest.Errorf("the upload was cut short")
	case api.TooLarge.Is(err):
		return err
	case err != nil:
		return api.BadRequest.Errorf(`send a multipart form with one file in the field "file": %v`, err)
	}
	body.finish()
	return nil
}

func eachPart(r *http.Request, maxFiles int, take takeFile) (size int64, err error) {
	form, err := r.MultipartReader()
	if err != nil {
		return 0, err
	}
	count, hasSingle := 0, false
	for {
		part, err := form.NextPart()
		//nolint:errorlint // A form that is cut short gives a wrapped EOF.
		switch {
		case err == io.EOF && count == 0:
			return 0, errors.New("the form has none")
		case err == io.EOF:
			return size, nil
		case err != nil:
			return 0, err
		}
		var name string
		switch field := part.FormName(); {
		case field == "file":
			// Some clients send the whole path, as Windows writes it.
			name, hasSingle = strings.ReplaceAll(part.FileName(), `\`, "/"), true
		case field == "files" && maxFiles > 1:
			if name, err = url.PathUnescape(part.FileName()); err != nil {
				return 0, err
			}
		default:
			continue
		}
		count++
		if hasSingle && count > 1 {
			return 0, errors.New("the form has several")
		}
		if count > maxFiles {
			return 0, api.TooLarge.Errorf("the form has over %d files", maxFiles)
		}
		taken, err := take(name, part)
		if err != nil {
			return 0, err
		}
		size += taken
	}
}
