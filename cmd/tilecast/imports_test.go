package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/tilecast/tilecast/"

var (
	serviceTrees     = []string{"signaling", "catalog", "nodemgr", "emuagent", "turn", "webclient"}
	concreteRuntimes = []string{"emuagent/mrp", "emuagent/libretro", "emuagent/android"}
	// Test support and build tools are no part of the product.
	notProduct = []string{"tools", "internal/testenv", "internal/db/dbtest", "internal/zipfile/ziptest", "cmd/internal/e2e", "webclient/node_modules"}
)

func within(pkg string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return pkg == root || strings.HasPrefix(pkg, root+"/") })
}

// forbidden says why a package of the product must not import another, or returns "".
func forbidden(pkg, imported string) string {
	target, ours := strings.CutPrefix(imported, module)
	tree, _, _ := strings.Cut(pkg, "/")
	switch {
	case ours && within(target, notProduct...):
		return "test support stays out of the product"
	case ours && within(target, concreteRuntimes...) && !within(pkg, concreteRuntimes...) && pkg != "emuagent/runtimes":
		return "only the registry names a kind of game"
	case tree == "cmd":
		return ""
	case imported == "flag" || strings.Contains(imported, "alecthomas/kong"):
		return "only cmd reads flags, so that two servers can share a process"
	case !ours || within(target, "proto"):
		return ""
	case tree == "proto":
		return "proto is what every other package builds on"
	case within(target, "internal"):
		return ""
	case !slices.Contains(serviceTrees, tree) || !within(target, tree):
		return "services meet on the wire, or through an interface that cmd fills"
	default:
		return ""
	}
}

func TestImportRulesCatchEachKindOfBreach(t *testing.T) {
	for _, breach := range [][2]string{
		{"signaling", module + "catalog"},
		{"internal/transport", module + "emuagent/emu"},
		{"proto/tile", module + "internal/transport"},
		{"emuagent", module + "emuagent/mrp"},
		{"cmd/tilecast", module + "emuagent/android"},
		{"catalog/blob", "flag"},
		{"cmd/tilecast", module + "internal/testenv"},
	} {
		if forbidden(breach[0], breach[1]) == "" {
			t.Errorf("%s may import %s", breach[0], breach[1])
		}
	}
}

func TestSourceKeepsTheImportRules(t *testing.T) {
	root, checked := os.DirFS("../.."), 0
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (within(name, notProduct...) || strings.ContainsAny(entry.Name()[:1], "._")):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		if err == nil {
			checked++
			checkFile(t, name, file)
		}
		return err
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}

func checkFile(t *testing.T, name string, file *ast.File) {
	pkg := path.Dir(name)
	if file.Name.Name == "main" && !within(pkg, "cmd") {
		return // a build tool
	}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		if why := forbidden(pkg, imported); why != "" {
			t.Errorf("%s imports %s, but %s", name, imported, why)
		}
	}
	for node := range ast.Preorder(file) {
		call, isSelector := node.(*ast.SelectorExpr)
		if isSelector && !within(pkg, "cmd") && slices.Contains([]string{"Getenv", "LookupEnv", "Environ"}, call.Sel.Name) {
			t.Errorf("%s reads the environment, which only cmd may", name)
		}
	}
}
