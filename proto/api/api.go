// Package api holds the JSON of the REST API. Its types are the one definition: the OpenAPI document, the
// validation of requests and the page's TypeScript types all follow from them, by `make generate`.
//
// A field is required unless its tag has omitempty or omitzero. The other tags are those of huma.
package api

import "cmp"

const (
	// PageSize is the number of items on every page of a list but the last, unless the request says otherwise.
	PageSize = 100
	// MaxPageSize is for reading a whole list. Each page costs a pass over the list, so small ones take quadratic time.
	MaxPageSize = 5000
)

// PageQuery is embedded in the request for a list.
type PageQuery struct {
	Page    int `query:"page" minimum:"1" maximum:"1000000" default:"1"`
	PerPage int `query:"per_page" minimum:"1" maximum:"5000" default:"100" doc:"The players' list of games takes at most 100."`
}

// Paging is embedded in an answer, beside its list.
type Paging struct {
	Total    int `json:"total"`
	NextPage int `json:"next_page,omitempty" doc:"Absent from the last page."`
}

// Size is the number of items on a full page.
func (p PageQuery) Size() int { return cmp.Or(p.PerPage, PageSize) }

// Offset is the number of items before the page.
func (p PageQuery) Offset() int { return (p.Page - 1) * p.Size() }

// Of places the page in a list of total items.
func (p PageQuery) Of(total int) Paging {
	if p.Offset()+p.Size() < total {
		return Paging{Total: total, NextPage: p.Page + 1}
	}
	return Paging{Total: total}
}

// Holding places a page that has so many items. One that is not full is the last, which spares most searches the count.
func (p PageQuery) Holding(items int, count func() (int, error)) (Paging, error) {
	if items == p.Size() || items == 0 && p.Page > 1 {
		total, err := count()
		return p.Of(total), err
	}
	return p.Of(p.Offset() + items), nil
}

// Slice cuts a page from a whole list. The result is never nil, which JSON would show as null.
func Slice[T any](all []T, page PageQuery) ([]T, Paging) {
	start := min(page.Offset(), len(all))
	end := min(start+page.Size(), len(all))
	return append([]T{}, all[start:end]...), page.Of(len(all))
}
