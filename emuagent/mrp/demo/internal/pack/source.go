package main

import (
	"fmt"
	"strconv"
	"strings"
)

// eachLine passes on the words of every line that is neither blank nor a # comment.
func eachLine(source string, use func(words []string) error) error {
	for i, line := range strings.Split(source, "\n") {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		if err := use(words); err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return nil
}

func number(word string, low, high int) (int, error) {
	n, err := strconv.Atoi(word)
	if err != nil || n < low || n > high {
		return 0, fmt.Errorf("%q is not a number from %d to %d", word, low, high)
	}
	return n, nil
}

// numbers reads exactly count words.
func numbers(words []string, count, low, high int) ([]int, error) {
	if len(words) != count {
		return nil, fmt.Errorf("want %d numbers, not %d", count, len(words))
	}
	values := make([]int, count)
	for i, word := range words {
		var err error
		if values[i], err = number(word, low, high); err != nil {
			return nil, err
		}
	}
	return values, nil
}
