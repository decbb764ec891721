package gogen

import (
	"fmt"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/colophon/colophon/internal/thrift/idl"
)

// packageOf returns the folder of f's package, below the output directory.
func (g *program) packageOf(f *idl.File) string {
	elements := strings.Split(f.Namespace.Name, ".")
	switch {
	case g.Package != "":
		return g.Package
	case f.Namespace.Name == "":
		return identifier(strings.ToLower(f.Name))
	case g.ApachePaths:
		return path.Join(elements...)
	}
	return identifier(elements[len(elements)-1])
}

// packageName returns the name of the package in the folder pkg.
func (g *program) packageName(pkg string) string {
	if g.ApachePaths {
		return identifier(path.Base(pkg))
	}
	return pkg
}

// ownWords matches the variables and imports of generated code.
var ownWords = regexp.MustCompile(`^([a-z][0-9]*|has|args|bytes|caller|compact|context|ctx|depth|err|errors|fmt|last|math|members|ok|result|rpc|slices|strings|text|wire)$`)

// settlePackages puts files into packages, and gives each package an alias of its own.
func (g *program) settlePackages(files []*idl.File) error {
	g.packages = map[string][]*idl.File{}
	for _, f := range files {
		pkg := g.packageOf(f)
		for _, other := range g.packages[pkg] {
			theirs, ours := other.Namespace.Name, f.Namespace.Name
			if g.Package == "" && !g.ApachePaths && theirs != "" && ours != "" && theirs != ours {
				return f.Namespace.Pos.Errorf("namespaces %s and %s, of %s, would both be package %s; give -apache-paths to keep them apart, or -package to join all",
					ours, theirs, other.Path, pkg)
			}
			if stem(other) == stem(f) {
				return fmt.Errorf("%s and %s would be one file of package %s; rename one, or change its namespace go", other.Path, f.Path, pkg)
			}
		}
		g.packages[pkg] = append(g.packages[pkg], f)
	}
	g.aliases = map[string]string{}
	taken := map[string]bool{}
	for _, pkg := range slices.Sorted(maps.Keys(g.packages)) {
		alias := identifier(pkg)
		if isGoWord(alias) || ownWords.MatchString(alias) || token.IsExported(alias) {
			alias = "pkg_" + alias
		}
		for taken[alias] {
			alias += "_"
		}
		taken[alias] = true
		g.aliases[pkg] = alias
	}
	return nil
}

// checkImports refuses packages that cannot import one another. Files that share
// a package can make a cycle where their includes have none.
func (g *program) checkImports(printers []*printer) error {
	edges := map[string][]string{}
	for _, p := range printers {
		edges[p.pkg] = append(edges[p.pkg], p.imported...)
		if len(p.imported) > 0 && g.ImportPrefix == "" {
			return fmt.Errorf("%s imports package %s, but the output directory is in no module; give -import-prefix or -package", p.file.Path, p.imported[0])
		}
	}
	done := map[string]bool{}
	var visit func(chain []string) error
	visit = func(chain []string) error {
		pkg := chain[len(chain)-1]
		if at := slices.Index(chain, pkg); at < len(chain)-1 {
			return fmt.Errorf("%s: Go packages would import one another (%s); change a namespace go, or give -package",
				g.packages[pkg][0].Path, strings.Join(chain[at:], " -> "))
		}
		if done[pkg] {
			return nil
		}
		done[pkg] = true
		for _, next := range edges[pkg] {
			if err := visit(append(chain, next)); err != nil {
				return err
			}
		}
		return nil
	}
	for _, p := range printers {
		if err := visit([]string{p.pkg}); err != nil {
			return err
		}
	}
	return nil
}
