package emupb

import "testing"

func TestEveryKeyOfEachPadHasABitOfItsOwn(t *testing.T) {
	for number := range Key_name {
		for port := range uint32(MaxPorts) {
			keys := Keys(0).After(&Input{Act: Act_ACT_KEY_DOWN, Key: Key(number), Port: port})
			if !keys.Port(port).Has(Key(number)) || keys.Port(1-port) != 0 || keys.Has(Key(number)) != (port == 0) {
				t.Errorf("%v of pad %d gives %x", Key(number), port, keys)
			}
		}
	}
}
