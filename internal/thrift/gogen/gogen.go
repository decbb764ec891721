// Package gogen turns resolved Thrift IDL into Go. It first settles every name
// and the shape of every struct, and then prints one Go file for each IDL file.
package gogen

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/tools/imports"

	"github.com/colophon/colophon/internal/thrift/idl"
)

// Options say what to generate.
type Options struct {
	ImportPrefix string // the import path of the output directory
	Package      string // if set, the one package for all files
	ApachePaths  bool   // a package's folder is its whole namespace, and not the last element
	KeepUnknown  bool   // structs keep the fields that their IDL lacks
}

// Check refuses options that cannot give valid Go.
func (o Options) Check() error {
	if o.Package != "" && o.Package != "main" && o.Package != identifier(o.Package) {
		return fmt.Errorf("%q cannot be the name of a package; try %s", o.Package, identifier(o.Package))
	}
	if o.Package != "" && o.ApachePaths {
		return errors.New("-package makes one package, so it does not go with -apache-paths")
	}
	if strings.Trim(notInImportPath.ReplaceAllString(o.ImportPrefix, ""), ".") != o.ImportPrefix {
		return fmt.Errorf("%q is not an import path", o.ImportPrefix)
	}
	return nil
}

var notInImportPath = regexp.MustCompile(`[^A-Za-z0-9._~+/-]|^/`)

// An Output is one generated file.
type Output struct {
	Path string // below the output directory, with slashes
	Text []byte
}

// A program is everything that is settled before printing.
type program struct {
	Options
	shapes
	names    names
	packages map[string][]*idl.File // by folder, which is what "pkg" holds everywhere
	aliases  map[string]string      // what each package is imported as
}

// stem is what a file's Go file and its private names are named after.
func stem(f *idl.File) string { return strings.TrimRight(identifier(strings.ToLower(f.Name)), "_") }

// Generate returns the Go for files, which must hold all that they include.
// The options must pass their Check.
func Generate(files []*idl.File, o Options) ([]Output, error) {
	g := &program{Options: o, shapes: newShapes(files), names: names{}}
	if err := g.settlePackages(files); err != nil {
		return nil, err
	}
	for _, members := range g.packages {
		g.names.settlePackage(members)
	}
	for _, f := range files {
		for _, s := range f.Services {
			g.names.settleService(s)
		}
	}
	printers := make([]*printer, len(files))
	for i, f := range files {
		printers[i] = newPrinter(g, f)
		printers[i].printFile()
	}
	if err := g.checkImports(printers); err != nil {
		return nil, err
	}
	out, errs := make([]Output, len(files)), make([]error, len(files))
	var formatting sync.WaitGroup
	for i, p := range printers {
		out[i].Path = path.Join(p.pkg, stem(p.file)+"_thrift.go")
		formatting.Go(func() {
			out[i].Text, errs[i] = imports.Process(out[i].Path, p.source(), &imports.Options{FormatOnly: true, Comments: true, TabIndent: true, TabWidth: 8})
		})
	}
	formatting.Wait()
	return out, errors.Join(errs...)
}
