package webclient

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// bundle compiles a TypeScript or CSS file, with all that it imports, into one file.
func bundle(files fs.FS, entry string) ([]byte, error) {
	return buildOne(entry, buildOptions(files, entry))
}

// bundleForAnyBrowser is bundle for a script in ES5. It fails on syntax that cannot be made so.
func bundleForAnyBrowser(files fs.FS, entry string) ([]byte, error) {
	options := buildOptions(files, entry)
	options.Target = api.ES5
	return buildOne(entry, options)
}

func buildOne(entry string, options api.BuildOptions) ([]byte, error) {
	result, err := build(entry, options)
	if err != nil {
		return nil, err
	}
	return result.OutputFiles[0].Contents, nil
}

// module is one file of a page's script. Its name changes with its content.
type module struct {
	name    string
	content []byte
	// onDemand says that only an import() fetches it.
	onDemand bool
}

// bundleModules compiles a TypeScript file, and leaves each lazy.ts that it loads by import() in a file of its own.
func bundleModules(files fs.FS, entry, name string) ([]module, error) {
	const onDemand = "-lazy-"
	options := buildOptions(files, entry)
	options.Format, options.Splitting, options.Outdir = api.FormatESModule, true, "/"
	// A chunk's [name] is "chunk" for shared code, and otherwise that of the imported file.
	options.EntryNames, options.ChunkNames = name+"-[hash]", name+"-[name]-[hash]"
	result, err := build(entry, options)
	var modules []module
	for _, file := range result.OutputFiles {
		base := filepath.Base(file.Path)
		modules = append(modules, module{base, file.Contents, strings.Contains(base, onDemand)})
	}
	return modules, err
}

func build(entry string, options api.BuildOptions) (api.BuildResult, error) {
	result := api.Build(options)
	if len(result.Errors) > 0 {
		messages := api.FormatMessages(result.Errors, api.FormatMessagesOptions{})
		return result, fmt.Errorf("bundle %s: %s", entry, strings.Join(messages, ""))
	}
	return result, nil
}

// buildOptions are for Safari 15 and later.
func buildOptions(files fs.FS, entry string) api.BuildOptions {
	return api.BuildOptions{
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
	}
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
