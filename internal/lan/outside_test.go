package lan

import "testing"

func TestOutsideIsAnAddressOrAName(t *testing.T) {
	for text, want := range map[string]Outside{
		"203.0.113.7": {"203.0.113.7", 0}, "203.0.113.7:40000": {"203.0.113.7", 40000},
		"2001:db8::1": {"2001:db8::1", 0}, "[2001:db8::1]:443": {"2001:db8::1", 443},
		"home.example.com": {"home.example.com", 0}, "home.example.com:40000": {"home.example.com", 40000},
		"": {}, "0.0.0.0": {}, "203.0.113": {}, "203.0.113.777": {}, "home:70000": {}, "https://home.example.com": {}, "a b": {},
	} {
		var got, again Outside
		if err := got.UnmarshalText([]byte(text)); got != want || (err == nil) != (want != Outside{}) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
		written, _ := got.MarshalText()
		if _ = again.UnmarshalText(written); again != got {
			t.Errorf("%+v came back from %q as %+v", got, written, again)
		}
	}
}
