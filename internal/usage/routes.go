package usage

import "github.com/tilecast/tilecast/internal/httpapi"

// PublicRoutes adds the route for whoever may see the library.
func (s *Service) PublicRoutes(r httpapi.Router) {
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/popular", ID: "listPopularGames", Summary: "Rank the published games by their time played in the last 30 days",
	}, s.listPopular)
}

// AdminRoutes adds the operators' routes.
func (s *Service) AdminRoutes(r httpapi.Router) {
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/usage", ID: "getUsage", Summary: "Get players, time played, return and failed starts, by day and by game",
		Description: "A session counts on the day that it began. The default is the 30 days that end today, and the most is 1,000.",
	}, s.getUsage)
	httpapi.Raw(r, httpapi.Op{
		Route: "GET /api/v1/admin/usage.csv", ID: "exportUsage", Summary: "Download a row for each session and failed start, oldest first",
		Description: "The default is every record. The column seconds is time played, without time held or paused.", Produces: "text/csv",
	}, s.export)
}
