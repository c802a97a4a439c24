package tile

import (
	"slices"
	"testing"
)

func TestImageWidensByRepeatingBits(t *testing.T) {
	p := Picture{Width: 2, Height: 2, RGB565: []uint16{0, 0xffff, 0x8410, 0x0823}}
	want := []byte{0, 0, 0, 255, 255, 255, 255, 255, 132, 130, 132, 255, 8, 4, 24, 255}
	if got := p.Image().Pix; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCopyToSharesNothingWithItsSource(t *testing.T) {
	var spare Picture
	for _, p := range []Picture{{Width: 1, Height: 1, RGB565: []uint16{1}}, {Width: 1, Height: 1, XRGB: []uint32{1}}} {
		spare = p.CopyTo(spare)
		if !spare.Equal(p) || spare.validate() != nil {
			t.Errorf("got %v, want %v", spare, p)
		}
		clear(p.RGB565)
		clear(p.XRGB)
		if spare.Equal(p) {
			t.Error("the copy changed with its source")
		}
	}
}

func TestEqual(t *testing.T) {
	p := Picture{Width: 2, Height: 1, RGB565: []uint16{0xf800, 0x8410}}
	for name, test := range map[string]struct {
		q    Picture
		want bool
	}{
		"the same":          {Picture{Width: 2, Height: 1, RGB565: []uint16{0xf800, 0x8410}}, true},
		"in another format": {Picture{Width: 2, Height: 1, XRGB: []uint32{0x7fff0000, 0x848284}}, true},
		"off by one":        {Picture{Width: 2, Height: 1, XRGB: []uint32{0xff0000, 0x848285}}, false},
		"another pixel":     {Picture{Width: 2, Height: 1, RGB565: []uint16{0xf800, 0}}, false},
		"turned":            {Picture{Width: 1, Height: 2, RGB565: []uint16{0xf800, 0x8410}}, false},
		"with no pixels":    {Picture{Width: 2, Height: 1}, false},
	} {
		if p.Equal(test.q) != test.want || test.q.Equal(p) != test.want {
			t.Errorf("%s: want %t", name, test.want)
		}
	}
}
