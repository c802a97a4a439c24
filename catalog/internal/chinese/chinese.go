// Package chinese gives the other ways in which a player may type a Chinese text.
package chinese

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/mozillazg/go-pinyin"
)

// traditional is OpenCC's table: on each line a traditional character, a tab, and its simplified forms.
// OpenCC's Go ports are not used, since they link a library that is under the GPL.
//
//go:embed TSCharacters.txt
var traditional string

var simplified = sync.OnceValue(func() map[rune]rune {
	table := map[rune]rune{}
	for line := range strings.Lines(traditional) {
		from, to, _ := strings.Cut(line, "\t")
		table[firstRune(from)] = firstRune(to)
	}
	return table
})

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

// Simplify puts a simplified character in the place of each traditional one.
func Simplify(text string) string {
	table := simplified()
	return strings.Map(func(r rune) rune {
		if simple, found := table[r]; found {
			return simple
		}
		return r
	}, text)
}

const (
	// maxReadings leaves out a character's rare readings, which come last.
	maxReadings = 2
	// These bound what is stored for one title.
	maxCharacters = 40
	maxVariants   = 32
)

// Spellings returns a title in pinyin without tones, and as its initials, in each way that it can be read.
// Other letters and digits stay, and all else goes. A title with no Chinese in it has none.
func Spellings(title string) []string {
	if !strings.ContainsFunc(title, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
		return nil
	}
	var spellings []string
	for _, syllables := range variants(readings(title)) {
		var initials []rune
		for _, syllable := range syllables {
			initials = append(initials, firstRune(syllable))
		}
		spellings = append(spellings, strings.Join(syllables, ""), string(initials))
	}
	slices.Sort(spellings)
	return slices.Compact(spellings)
}

// readings lists those of each character, the commonest first.
func readings(title string) [][]string {
	var all [][]string
	for _, r := range title {
		if some := pinyin.SinglePinyin(r, pinyin.Args{Heteronym: true}); len(some) > 0 {
			all = append(all, some[:min(len(some), maxReadings)])
		} else if unicode.IsLetter(r) || unicode.IsDigit(r) {
			all = append(all, []string{string(r)})
		}
	}
	return all[:min(len(all), maxCharacters)]
}

// variants picks a reading for each character: first the commonest of all, then with one other, with two, and so on.
func variants(readings [][]string) [][]string {
	var usual []string
	for _, some := range readings {
		usual = append(usual, some[0])
	}
	// Each is made from an earlier one, by a change behind the last that that one has.
	found, changeFrom := [][]string{usual}, []int{0}
	for i := 0; i < len(found); i++ {
		for at := changeFrom[i]; at < len(readings); at++ {
			for _, other := range readings[at][1:] {
				if len(found) == maxVariants {
					return found
				}
				variant := slices.Clone(found[i])
				variant[at] = other
				found, changeFrom = append(found, variant), append(changeFrom, at+1)
			}
		}
	}
	return found
}
