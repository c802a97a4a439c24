package headless

import "github.com/tilecast/tilecast/internal/keyscript"

// Keys is what a player presses, and when. The zero value presses nothing.
type Keys = keyscript.Script

// RandomKeys gets through most games' menus and then plays, the same way for the same seed.
func RandomKeys(seed uint64) Keys {
	return keyscript.Random(seed)
}

// ParseKeys reads lines of "MS down KEY", "MS up KEY" and "MS tap X Y".
func ParseKeys(text string) (Keys, error) {
	return keyscript.Parse(text)
}
