package webclient

import (
	"net/http"
	"strings"
)

// assetsPath holds files whose names change with their content, so that they can be cached for ever.
const assetsPath = "/assets/"

// pageFiles are a page's assets, by their paths.
type pageFiles struct {
	assets map[string]*asset
	style  string
	// scripts are all that the page needs at first. It names them, so that they are fetched side by side.
	scripts []string
}

func (p page) bundle() (*pageFiles, error) {
	modules, err := bundleModules(source, p.script, p.name)
	if err != nil {
		return nil, err
	}
	style, err := bundle(source, p.style)
	if err != nil {
		return nil, err
	}
	sheet := newAsset("text/css; charset=utf-8", style)
	files := &pageFiles{assets: map[string]*asset{}, style: assetsPath + p.name + "-" + sheet.digest + ".css"}
	files.assets[files.style] = sheet
	for _, module := range modules {
		path := assetsPath + module.name
		files.assets[path] = newAsset(scriptType, module.content)
		if !module.onDemand {
			files.scripts = append(files.scripts, path)
		}
	}
	return files, nil
}

// serveAsset finds the page by the start of the file's name, since another replica may have served the page itself.
func (s *site) serveAsset(w http.ResponseWriter, r *http.Request) {
	file := r.PathValue("file")
	name, _, _ := strings.Cut(file, "-")
	bundled, known := s.files[name]
	if !known {
		http.NotFound(w, r)
		return
	}
	switch files, err := bundled(); {
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	case files.assets[assetsPath+file] == nil:
		http.NotFound(w, r)
	default:
		files.assets[assetsPath+file].ServeHTTP(w, r)
	}
}
