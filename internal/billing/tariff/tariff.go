// Package tariff prices the premium SMS by which some games charge. A message states no price: its number does.
package tariff

import (
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/tilecast/tilecast/internal/textfile"
)

const (
	// defaultFen is the price of one message that the games' own pages state.
	defaultFen = 200
	maxFen     = 100_000
	anyNumber  = "*"
)

// Tariff gives the price of one message by its number. The zero value is Default.
type Tariff struct {
	// byPrefix holds fen by the start of a number. The empty prefix stands for all other numbers.
	byPrefix map[string]int
}

// Default asks 2 yuan for a message to any number.
var Default Tariff

// Parse reads entries NUMBER=FEN, with commas or white space between them, such as "10668001=100,*=200".
// An entry holds for every number that starts with its own, and the longest wins. The number * stands
// for all others, which otherwise cost what they do in Default.
func Parse(text string) (Tariff, error) {
	t := Tariff{byPrefix: map[string]int{}}
	for entry := range strings.FieldsSeq(width.Fold.String(strings.Join(textfile.SplitList(textfile.Trim(text)), " "))) {
		number, price, found := strings.Cut(entry, "=")
		if !found || number == "" || number != anyNumber && strings.Trim(number, "0123456789") != "" {
			return Tariff{}, fmt.Errorf("the tariff entry %q is not NUMBER=FEN, such as 10668001=200 or *=200", entry)
		}
		fen, err := strconv.Atoi(price)
		if err != nil || fen < 1 || fen > maxFen {
			return Tariff{}, fmt.Errorf("the tariff entry %q needs a whole price from 1 to %d fen", entry, maxFen)
		}
		prefix := strings.TrimPrefix(number, anyNumber)
		if _, repeated := t.byPrefix[prefix]; repeated {
			return Tariff{}, fmt.Errorf("the tariff names %s twice", number)
		}
		t.byPrefix[prefix] = fen
	}
	return t, nil
}

// Price returns what so many messages to a number cost. No message is free.
func (t Tariff) Price(number string, messages int) (fen int) {
	for length := len(number); length >= 0; length-- {
		if each, found := t.byPrefix[number[:length]]; found {
			return each * messages
		}
	}
	return defaultFen * messages
}
