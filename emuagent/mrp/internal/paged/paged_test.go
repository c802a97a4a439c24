package paged

import (
	"bytes"
	"testing"
)

func FuzzRoundTrip(f *testing.F) {
	long := bytes.Repeat([]byte{7}, 2*PageSize+5)
	f.Add([]byte(nil), long)
	f.Add(long, []byte(nil))
	f.Add(long, long[:PageSize+1])
	f.Add(append(make([]byte, PageSize), long...), long)
	f.Fuzz(func(t *testing.T, data, base []byte) {
		diff := Of(data, Of(base, nil)).Diff(base)
		got, err := Patch(base, diff, len(data))
		if err != nil || !bytes.Equal(got.Bytes(), data) || got.Len() != len(data) {
			t.Errorf("%d bytes came back as %d (error %v)", len(data), got.Len(), err)
		}
		if _, err := Patch(base, diff, len(data)-1); err == nil {
			t.Error("the limit was passed")
		}
		if c, err := Patch(base, data, 1<<16); err == nil && c.Len() != len(c.Bytes()) {
			t.Error("a short page is not the last")
		}
	})
}

func TestDiffHoldsOnlyChangedPages(t *testing.T) {
	data := bytes.Repeat([]byte{7}, 10*PageSize)
	old := Of(data, nil)
	data[3*PageSize] = 8
	if got := len(old.Diff(data)); got != 8+PageSize {
		t.Errorf("the difference has %d bytes", got)
	}
}
