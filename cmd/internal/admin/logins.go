package admin

import (
	"net/http"

	"github.com/tilecast/tilecast/proto/api"
)

type loginsCommands struct {
	Create createLoginCommand `cmd:"" help:"Make a link that logs one of your own users in, once."`
}

type createLoginCommand struct {
	ExternalID  string `arg:"" name:"external-id" help:"Your own id for the player. The first link makes their account."`
	DisplayName string `placeholder:"NAME" help:"The name to show."`
	Game        string `placeholder:"ID" help:"The game that the link opens. By default it opens the library."`
	Seconds     int    `default:"300" placeholder:"N" help:"How long the link works, up to 3600."`
	Issuer      string `placeholder:"URL" help:"That of --oidc-issuer, if the id is that provider's subject."`
}

func (c createLoginCommand) Run(a *Client) error {
	fields := func(l api.LoginLink) [][]string {
		return [][]string{{"url", l.URL}, {"code", l.Code}, {"expires", localTime(l.ExpiresAt)}, {"user", l.User}}
	}
	return show(a, fields, http.MethodPost, "/logins", api.NewLoginLink(c))
}
