// Package openapi serves the OpenAPI document, which it merges from a fragment for each package.
package openapi

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed spec/*.yaml
var fragments embed.FS

var document = sync.OnceValues(func() ([]byte, error) { return merge(fragments) })

// Serve answers with the document. It suits httpapi.Handle.
func Serve(w http.ResponseWriter, _ *http.Request) error {
	body, err := document()
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-cache")
	_, _ = w.Write(body) // This fails only when the caller has gone.
	return nil
}

type object = map[string]any

// sharedLevels says how deep fragments may add to one another: a path, or a schema, has one owner.
var sharedLevels = map[string]int{"paths": 1, "components": 2}

func merge(files fs.FS) ([]byte, error) {
	names, err := fs.Glob(files, "spec/*.yaml")
	if err != nil {
		return nil, err
	}
	whole := object{}
	for _, name := range names {
		if err := addFragment(whole, files, name); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return json.Marshal(whole)
}

func addFragment(whole object, files fs.FS, name string) error {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		return err
	}
	var fragment object
	if err := yaml.Unmarshal(text, &fragment); err != nil {
		return err
	}
	for key, value := range fragment {
		if err := add(whole, key, value, sharedLevels[key]); err != nil {
			return err
		}
	}
	return nil
}

func add(parent object, key string, value any, levels int) error {
	present, taken := parent[key]
	if !taken {
		parent[key] = value
		return nil
	}
	into, intoIsObject := present.(object)
	from, fromIsObject := value.(object)
	if levels == 0 || !intoIsObject || !fromIsObject {
		return fmt.Errorf("another fragment defines %s too", key)
	}
	for key, value := range from {
		if err := add(into, key, value, levels-1); err != nil {
			return err
		}
	}
	return nil
}
