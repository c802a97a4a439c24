package gamepack

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

const (
	maxOptions     = 256
	maxOptionBytes = 255
)

// Options are named texts for an outside emulator. They are held as canonical JSON, so that settings compare with ==.
type Options struct{ object string }

// NewOptions returns the zero value for no options.
func NewOptions(values map[string]string) Options { return Options{canonical(values, len(values))} }

// Map returns a copy of the options, or nil if there are none.
func (o Options) Map() (values map[string]string) {
	_ = json.Unmarshal([]byte(o.object), &values) // Only the empty text fails.
	return values
}

// MarshalJSON implements json.Marshaler.
func (o Options) MarshalJSON() ([]byte, error) { return json.Marshal(o.Map()) }

// Names is a list that compares with ==.
type Names struct{ array string }

// NewNames returns the zero value for no names.
func NewNames(names ...string) Names { return Names{canonical(names, len(names))} }

// List returns a copy of the names, or nil if there are none.
func (n Names) List() (names []string) {
	_ = json.Unmarshal([]byte(n.array), &names) // Only the empty text fails.
	return names
}

// MarshalJSON implements json.Marshaler.
func (n Names) MarshalJSON() ([]byte, error) { return json.Marshal(n.List()) }

func canonical(texts any, count int) string {
	if count == 0 {
		return ""
	}
	data, _ := json.Marshal(texts) // Texts always marshal.
	return string(data)
}

var aliasForm = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// ParseAlias reads the name by which packages and nodes know a program. No command or path has its form.
func ParseAlias(text string) (string, error) {
	alias := strings.ToLower(strings.TrimSpace(width.Fold.String(text)))
	if !aliasForm.MatchString(alias) {
		return "", fmt.Errorf("%.40q is no alias for a program, which has up to 64 letters, digits, - and _", text)
	}
	return alias, nil
}

// writtenOutside is the part of a parameter file that is for outside emulators.
type writtenOutside struct {
	Program    string                     `json:"program"`
	Options    map[string]json.RawMessage `json:"options"`
	Activity   string                     `json:"activity"`
	RemoveApps []string                   `json:"remove_apps"`
}

func (w writtenOutside) fill(s *Settings) (err error) {
	if strings.TrimSpace(w.Program) != "" {
		if s.Program, err = ParseAlias(w.Program); err != nil {
			return fmt.Errorf("program: %w; the command belongs in a node's --program", err)
		}
	}
	for i, name := range w.RemoveApps {
		w.RemoveApps[i] = strings.TrimSpace(name)
	}
	s.Activity, s.RemoveApps = strings.TrimSpace(w.Activity), NewNames(w.RemoveApps...)
	s.Options, err = parseOptions(w.Options)
	return err
}

// parseOptions takes a number or a truth value as the text that it is written with.
func parseOptions(written map[string]json.RawMessage) (Options, error) {
	if len(written) > maxOptions {
		return Options{}, fmt.Errorf("there may be %d options", maxOptions)
	}
	values := map[string]string{}
	for name, raw := range written {
		value := string(raw)
		if json.Unmarshal(raw, &value) != nil && bytes.ContainsAny(raw[:1], "{[") || value == "null" && raw[0] == 'n' {
			return Options{}, fmt.Errorf("the option %.40q must be a text, a number, true or false", name)
		}
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if _, repeated := values[name]; repeated {
			return Options{}, fmt.Errorf("%q is given twice", name)
		}
		if name == "" || max(len(name), len(value)) > maxOptionBytes || strings.ContainsFunc(name+value, unicode.IsControl) {
			return Options{}, fmt.Errorf("the option %.40q needs a name and a value of one line and up to %d bytes each", name, maxOptionBytes)
		}
		values[name] = value
	}
	return NewOptions(values), nil
}
