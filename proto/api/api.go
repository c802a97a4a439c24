// Package api holds the JSON of the REST API. Its types are the one definition: the OpenAPI document, the
// validation of requests and the page's TypeScript types all follow from them, by `make generate`.
//
// A field is required unless its tag has omitempty or omitzero. The other tags are those of huma.
package api

// PageSize is the number of items on every page of a list but the last.
const PageSize = 100

// PageQuery is embedded in the request for a list.
type PageQuery struct {
	Page int `query:"page" minimum:"1" maximum:"1000000" default:"1"`
}

// Paging is embedded in an answer, beside its list.
type Paging struct {
	Total    int `json:"total"`
	NextPage int `json:"next_page,omitempty" doc:"Absent from the last page."`
}

// Offset is the number of items before the page.
func (p PageQuery) Offset() int { return (p.Page - 1) * PageSize }

// Of places the page in a list of total items.
func (p PageQuery) Of(total int) Paging {
	if p.Offset()+PageSize < total {
		return Paging{Total: total, NextPage: p.Page + 1}
	}
	return Paging{Total: total}
}

// Slice cuts a page from a whole list. The result is never nil, which JSON would show as null.
func Slice[T any](all []T, page PageQuery) ([]T, Paging) {
	start := min(page.Offset(), len(all))
	end := min(start+PageSize, len(all))
	return append([]T{}, all[start:end]...), page.Of(len(all))
}
