package webclient

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// bundle compiles a TypeScript or CSS file, with all that it imports, for Safari 15 and later.
func bundle(files fs.FS, entry string) ([]byte, error) {
	result := api.Build(api.BuildOptions{
		EntryPoints:       []string{entry},
		Bundle:            true,
		Format:            api.FormatIIFE,
		Target:            api.ES2020,
		Engines:           []api.Engine{{Name: api.EngineIOS, Version: "15"}, {Name: api.EngineSafari, Version: "15"}},
		Charset:           api.CharsetUTF8,
		MinifyWhitespace:  true,
		MinifyIdentifiers: true,
		MinifySyntax:      true,
		Plugins:           []api.Plugin{readFrom(files)},
	})
	if len(result.Errors) > 0 {
		messages := api.FormatMessages(result.Errors, api.FormatMessagesOptions{})
		return nil, fmt.Errorf("bundle %s: %s", entry, strings.Join(messages, ""))
	}
	return result.OutputFiles[0].Contents, nil
}

// readFrom makes esbuild read from files and never from the disk.
func readFrom(files fs.FS) api.Plugin {
	const namespace = "embedded"
	resolve := func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		return api.OnResolveResult{Path: path.Join(path.Dir(args.Importer), args.Path), Namespace: namespace}, nil
	}
	load := func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		content, err := fs.ReadFile(files, args.Path)
		// The default loader goes by the file's extension.
		return api.OnLoadResult{Contents: new(string(content)), Loader: api.LoaderDefault}, err
	}
	return api.Plugin{Name: namespace, Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: "."}, resolve)
		build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: namespace}, load)
	}}
}
