package httpapi

import (
	"net/http"
	"strconv"

	"github.com/tilecast/tilecast/proto/api"
)

// PageSize is the number of items on every page but the last.
const PageSize = 100

const maxPage = 1_000_000

// Page is the number of a page of a list, from 1.
type Page int

// ReadPage returns the page that ?page=N asks for, or the first.
func ReadPage(r *http.Request) (Page, error) {
	text := r.URL.Query().Get("page")
	if text == "" {
		return 1, nil
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 || number > maxPage {
		return 0, api.BadRequest.Errorf("page must be a number from 1 to %d", maxPage)
	}
	return Page(number), nil
}

// Offset is the number of items before the page.
func (p Page) Offset() int { return (int(p) - 1) * PageSize }

// Paging is embedded in an answer, beside its list.
type Paging struct {
	Total int `json:"total"`
	// NextPage is absent from the last page.
	NextPage Page `json:"next_page,omitempty"`
}

// Of places the page in a list of total items.
func (p Page) Of(total int) Paging {
	if p.Offset()+PageSize < total {
		return Paging{Total: total, NextPage: p + 1}
	}
	return Paging{Total: total}
}

// Slice cuts a page from a whole list. The result is never nil, which JSON would show as null.
func Slice[T any](all []T, page Page) ([]T, Paging) {
	start := min(page.Offset(), len(all))
	end := min(start+PageSize, len(all))
	return append([]T{}, all[start:end]...), page.Of(len(all))
}
