// Package gamefile finds and loads games as operators keep them in folders. Beside NAME.mrp may lie:
//
//	NAME.json    its parameters
//	NAME/        a folder that the game sees as NAME/, as it lay on the phone
//	NAME.files/  files that the game sees in its own folder
//
// A game sees nothing else of the folder that it is in.
package gamefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	gameSuffix       = ".mrp"
	parametersSuffix = ".json"
	resourcesSuffix  = ".files"
)

// Find returns the games below root, in the order of their names, or root itself if it is a file.
// It goes on past a folder that it cannot read, and returns that error along with the rest.
func Find(root string) ([]string, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{root}, nil
	}
	return findBelow(root, []fs.FileInfo{info})
}

// findBelow follows links, so it needs the folders above dir to notice a cycle.
func findBelow(dir string, above []fs.FileInfo) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if isLitter(name) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		info, statErr := os.Stat(path)
		switch {
		case statErr != nil || !info.IsDir():
			// A broken link is listed too, so that loading it names the cause.
			if strings.HasSuffix(name, gameSuffix) {
				paths = append(paths, path)
			}
		case strings.HasSuffix(name, resourcesSuffix):
		case !slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) }):
			more, belowErr := findBelow(path, append(above, info))
			paths, err = append(paths, more...), errors.Join(err, belowErr)
		}
	}
	return paths, err
}

// isLitter reports whether a name is hidden, or was left by a file manager or an archiver.
func isLitter(name string) bool {
	return strings.HasPrefix(name, ".") || strings.EqualFold(name, "__MACOSX") || strings.EqualFold(name, "Thumbs.db")
}
