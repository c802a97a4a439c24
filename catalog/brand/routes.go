package brand

import (
	"context"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

// OpenRoutes adds the routes for anybody: the login page has the brand too.
func (s *Store) OpenRoutes(r httpapi.Router) {
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/brand", ID: "getBrand", Summary: "Get the name, logo, colour and footer links",
	}, func(ctx context.Context, _ *struct{}) (api.Brand, error) { return s.Brand(ctx) })
	httpapi.Raw(r, httpapi.Op{
		Route: "GET " + logoPath, ID: "getLogo", Summary: "Get the logo", Produces: "image/png", Description: "Errors: not_found (404).",
	}, s.serveLogo)
}

// AdminRoutes adds the operator's routes.
func (s *Store) AdminRoutes(r httpapi.Router) {
	const brand = "/api/v1/admin/brand"
	httpapi.Handle(r, httpapi.Op{
		Route: "PATCH " + brand, ID: "editBrand", Summary: "Change the fields of the brand that the body names",
		Description: "Errors: bad_request (400).",
	}, s.edit)
	httpapi.Handle(r, httpapi.Op{
		Route: "PUT " + brand + "/logo", ID: "setLogo", Summary: "Upload a logo", Consumes: httpapi.FileForm,
		Description: "PNG, JPEG, GIF or WebP, of up to 8 MiB, 16 megapixels and 16,384 pixels a side. " +
			"It is encoded anew, at most 512 pixels a side. Errors: too_large (413), bad_logo (422).",
	}, s.uploadLogo)
	httpapi.Handle(r, httpapi.Op{Route: "DELETE " + brand + "/logo", ID: "deleteLogo", Summary: "Go back to tilecast's own logo"}, s.deleteLogo)
}
