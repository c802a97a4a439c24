package api

// Brand is the operator's name, logo, colour and footer links. Its texts are plain text, whatever they hold.
type Brand struct {
	Name    string       `json:"name"`
	Color   string       `json:"color,omitempty" doc:"As #rrggbb. Absent for tilecast's own."`
	Accents *Accents     `json:"accents,omitempty" doc:"The colour as the pages use it. Absent for tilecast's own."`
	Logo    string       `json:"logo,omitempty" doc:"The path of its picture. Absent for tilecast's own."`
	Icon    string       `json:"icon" doc:"The path of the icon for tabs and home screens, which follows the logo and the colour."`
	Links   []FooterLink `json:"links"`
}

// Accents are a colour made just dark enough to be read in the light theme, and just light enough for the dark one.
type Accents struct {
	Light string `json:"light"`
	Dark  string `json:"dark"`
}

// FooterLink stands at the foot of the library and the login page.
type FooterLink struct {
	Text string `json:"text" doc:"Up to 80 characters."`
	URL  string `json:"url,omitempty" doc:"It begins with https://, http://, mailto: or tel:. Without it, the text leads nowhere."`
}

// BrandEdit changes the fields that it names.
type BrandEdit struct {
	Name  *string       `json:"name,omitempty" doc:"Up to 40 characters. An empty one goes back to tilecast."`
	Color *string       `json:"color,omitempty" doc:"As #rrggbb or #rgb. An empty one goes back to tilecast's own."`
	Links *[]FooterLink `json:"links,omitempty" doc:"Up to 8, which replace all."`
}
