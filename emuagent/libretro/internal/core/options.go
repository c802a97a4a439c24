//go:build linux && (amd64 || arm64) && !nolibretro

package core

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// options are a core's settings. Cores declare them in the oldest of libretro's forms when a host asks for no other.
type options struct {
	chosen, defaults map[string]string
	// declared has each option's values, with the default first.
	declared map[string][]string
}

// declare reads a text such as "Palette; warm|cold".
func (o *options) declare(key, text string) {
	if _, values, found := strings.Cut(text, "; "); found {
		if o.declared == nil {
			o.declared = map[string][]string{}
		}
		o.declared[key] = strings.Split(values, "|")
	}
}

// value never gives a core what it did not declare, as the choices come from an uploaded package.
func (o *options) value(key string) (value string, known bool) {
	values, known := o.declared[key]
	if !known {
		return "", false
	}
	return values[max(0, o.choice(key))], true
}

func (o *options) choice(key string) int {
	chosen, given := o.chosen[key]
	if !given {
		return slices.Index(o.declared[key], o.defaults[key])
	}
	if exact := slices.Index(o.declared[key], chosen); exact >= 0 {
		return exact
	}
	return slices.IndexFunc(o.declared[key], func(value string) bool { return strings.EqualFold(value, strings.TrimSpace(chosen)) })
}

func (o *options) check() error {
	for _, key := range slices.Sorted(maps.Keys(o.chosen)) {
		values, known := o.declared[key]
		switch {
		case len(o.declared) == 0:
			return fmt.Errorf("it has no option %q, nor any other", key)
		case !known:
			return fmt.Errorf("it has no option %q; it has %s", key, strings.Join(slices.Sorted(maps.Keys(o.declared)), ", "))
		case o.choice(key) < 0:
			return fmt.Errorf("its option %s cannot be %q; it can be %s", key, o.chosen[key], strings.Join(values, ", "))
		}
	}
	return nil
}
