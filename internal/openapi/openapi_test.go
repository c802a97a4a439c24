package openapi

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestFragmentsAddUpButNeverOverwrite(t *testing.T) {
	const first = "paths: {/a: {get: 1}}\ncomponents: {schemas: {A: {x: 1}}}"
	for second, want := range map[string]string{
		"paths: {/b: 2}\ncomponents: {schemas: {B: 2}}": `{"components":{"schemas":{"A":{"x":1},"B":2}},"paths":{"/a":{"get":1},"/b":2}}`,
		"paths: {/a: {put: 2}}":                         "spec/2.yaml: another fragment defines /a too",
		"components: {schemas: {A: {z: 2}}}":            "spec/2.yaml: another fragment defines A too",
		"paths: [":                                      "spec/2.yaml: yaml:",
	} {
		merged, err := merge(fstest.MapFS{"spec/1.yaml": {Data: []byte(first)}, "spec/2.yaml": {Data: []byte(second)}})
		got := string(merged)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("with %q: got %s, want %s", second, got, want)
		}
	}
}
