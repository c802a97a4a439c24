package brand

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"log/slog"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

const editBrand, setLogo = "PATCH /api/v1/admin/brand", "PUT /api/v1/admin/brand/logo"

func serve(t *testing.T, d *db.DB) routetest.Client {
	router, store := httpapi.NewRouter(slog.New(slog.NewTextHandler(t.Output(), nil))), New(d)
	store.OpenRoutes(router)
	store.AdminRoutes(router)
	return routetest.Client{T: t, Handler: router}
}

func TestAnEditChangesWhatItNamesOnEveryReplica(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		one, other := serve(t, d), serve(t, d)
		shown := func() api.Brand { return routetest.As[api.Brand](other.Get("/api/v1/brand").Is(http.StatusOK)) }
		own := shown()
		one.JSON(editBrand, `{"name": " <b>星游</b> ", "color": "#06C"}`).Is(http.StatusOK)
		one.JSON(editBrand, `{"links": [{"text": "客服", "url": "mailto:a@example.com"}, {"text": "© 星游"}]}`).Is(http.StatusOK)
		set := shown()
		links := []api.FooterLink{{Text: "客服", URL: "mailto:a@example.com"}, {Text: "© 星游"}}
		if set.Name != "<b>星游</b>" || set.Color != "#0066cc" || set.Icon == own.Icon || !reflect.DeepEqual(set.Links, links) {
			t.Errorf("the brand is %+v", set)
		}

		for body, want := range map[string][2]string{
			`{"name": "` + strings.Repeat("星", 41) + `"}`:                           {"bad_brand_name", "40 characters"},
			`{"name": "a\u0000b"}`:                                                  {"bad_brand_name", "one line"},
			`{"name": "x", "color": "red;"}`:                                        {"bad_color", "not a colour"},
			`{"color": "#12345678"}`:                                                {"bad_color", "not a colour"},
			`{"links": [{"text": " "}]}`:                                            {"bad_footer_link", "link 1 has no text"},
			`{"links": [` + strings.Repeat(`{"text": "a"},`, 8) + `{"text": "a"}]}`: {"bad_footer_link", "8 links"},
		} {
			one.JSON(editBrand, body).Fails(http.StatusBadRequest, want[0], want[1])
		}
		for _, address := range []string{"javascript:alert(1)", " JavaScript://a/%0aalert(1)", `java\tscript:1`, "data:text/html,a", "//example.com", "example.com", "https:terms"} {
			one.JSON(editBrand, `{"links": [{"text": "a", "url": "`+address+`"}]}`).Fails(http.StatusBadRequest, "bad_footer_link", "address of link 1")
		}
		if after := shown(); !reflect.DeepEqual(after, set) {
			t.Errorf("refused edits left %+v", after)
		}

		one.JSON(editBrand, `{"name": "", "color": "", "links": []}`).Is(http.StatusOK)
		if after := shown(); !reflect.DeepEqual(after, own) || own.Name != "tilecast" {
			t.Errorf("an emptied brand is %+v, and a new one %+v", after, own)
		}
	})
}

// logoFile is a bar of one colour, inside a clear margin.
func logoFile(t *testing.T, width, height, margin int, fill rgb) []byte {
	logo := image.NewNRGBA(image.Rect(0, 0, width, height))
	draw.Draw(logo, logo.Rect.Inset(margin), image.NewUniform(fill), image.Point{}, draw.Src)
	file, err := encode(logo)
	testenv.Must(t, err)
	return file
}

func TestTheIconFollowsTheLogoAndTheColour(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		operator, replica, blue := serve(t, d), New(d), rgb{0, 0, 0x80}
		wantIcon := func(of string, corner, inside rgb) {
			t.Helper()
			file, err := replica.Icon(t.Context())
			testenv.Must(t, err)
			icon, err := png.Decode(bytes.NewReader(file))
			testenv.Must(t, err)
			at := func(x, y int) color.Color { return color.RGBAModel.Convert(icon.At(x, y)) }
			if icon.Bounds().Max != image.Pt(iconSide, iconSide) || at(0, 0) != color.RGBAModel.Convert(corner) || at(170, 256) != color.RGBAModel.Convert(inside) {
				t.Errorf("the icon of %s is %v, with %v in the corner and %v inside", of, icon.Bounds(), at(0, 0), at(170, 256))
			}
		}
		wantIcon("no brand", ink, orange)
		operator.JSON(editBrand, `{"color": "#0f0"}`).Is(http.StatusOK)
		wantIcon("a colour", ink, rgb{0, 0xff, 0})
		operator.Upload(setLogo, "a.png", logoFile(t, 64, 64, 0, blue)).Is(http.StatusOK)
		wantIcon("a square", blue, blue)
		operator.Upload(setLogo, "a.png", logoFile(t, 90, 30, 2, white)).Is(http.StatusOK)
		wantIcon("a pale word", ink, white)
		brand := routetest.As[api.Brand](operator.Upload(setLogo, "a.png", append(logoFile(t, 1024, 256, 9, blue), "<script>"...)).Is(http.StatusOK))
		wantIcon("a dark word", white, blue)

		logo := operator.Get(brand.Logo).Is(http.StatusOK)
		if size, _ := png.DecodeConfig(bytes.NewReader(logo.Body.Bytes())); size.Width != 512 || size.Height != 128 || strings.Contains(logo.Body.String(), "<script>") {
			t.Errorf("the logo was not encoded anew: %+v", size)
		}
		operator.Upload(setLogo, "a.svg", []byte("<svg/>")).Fails(http.StatusUnprocessableEntity, "bad_logo", "PNG")
		operator.Do("DELETE /api/v1/admin/brand/logo", nil).Is(http.StatusOK)
		operator.Get(brand.Logo).Fails(http.StatusNotFound, "not_found", "no logo")
		wantIcon("a colour again", ink, rgb{0, 0xff, 0})
	})
}

func TestContrastIsThatOfWCAG(t *testing.T) {
	if got := contrast(rgb{0x76, 0x76, 0x76}, white); got < 4.54 || got > 4.55 {
		t.Errorf("#767676 on white has a contrast of %v, want 4.54", got)
	}
}

func TestAnyColourIsReadableOnThePagesOwn(t *testing.T) {
	sheet, err := os.ReadFile("../../webclient/src/style/base.css")
	testenv.Must(t, err)
	for name, theme := range map[string]theme{"light": light, "dark": dark} {
		_, rules, _ := strings.Cut(string(sheet), `[data-theme="`+name+`"]`)
		digits := func(variable string) string {
			return regexp.MustCompile(variable + `: [^#]*(#\w+)`).FindStringSubmatch(rules)[1]
		}
		colors := map[string]rgb{}
		for _, variable := range []string{"--page", "--raised", "--sunken", "--cap", "--on-accent"} {
			colors[variable], _ = parseColor(digits(variable))
		}
		wash, err := strconv.ParseUint(digits("--accent-wash")[7:], 16, 8)
		testenv.Must(t, err)
		for i := range 1 << 12 {
			chosen := rgb{uint8(i >> 8 * 17), uint8(i >> 4 & 15 * 17), uint8(i & 15 * 17)}
			accent := theme.accent(chosen)
			colors["a wash on the page"], colors["a raised wash"] = colors["--page"].mix(accent, float64(wash)/0xff), colors["--raised"].mix(accent, float64(wash)/0xff)
			for ground, c := range colors {
				if got := contrast(accent, c); got < readable {
					t.Fatalf("%v becomes %v in the %s theme, with a contrast of %.2f to %s", chosen, accent, name, got, ground)
				}
			}
		}
	}
	if navy := (rgb{0, 0x20, 0x80}); light.accent(navy) != navy || dark.accent(navy)[2] != 0xff {
		t.Errorf("navy becomes %v and %v; it should stay as it is, and stay blue", light.accent(navy), dark.accent(navy))
	}
}
