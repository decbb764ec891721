package main

import (
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/colophon/colophon/internal/thrift/dump"
	"github.com/colophon/colophon/internal/thrift/idl"
)

var thriftCommand = &command{
	name:     "thrift",
	operands: "FILE",
	summary:  "show Thrift compact-protocol bytes as an annotated hex dump",
	details:  "Each line has an offset, the bytes, and a field's id, type and value. With an IDL it has the field's name too. FILE may be - for standard input.",
	examples: []string{
		"colophon thrift message.bin",
		"colophon thrift footer.bin --idl parquet.thrift --type FileMetaData",
		"colophon thrift trips.parquet --offset 4 --idl parquet.thrift --type PageHeader",
	},
	setup: setupThrift,
}

func setupThrift(s *session, flags *flag.FlagSet) func([]string) error {
	var o idl.Options
	var offset int
	idlPath := flags.String("idl", "", "take names from this Thrift IDL `file`")
	typeName := flags.String("type", "", "the `name` of the struct in the IDL")
	all := flags.Bool("all", false, "show structs one after another, up to the end of the file")
	countFlag(flags, &offset, "offset", 0, "start `n` bytes into the file")
	flags.Func("include", "also search this `folder` for the IDL's includes; may be repeated", func(dir string) error {
		o.IncludeDirs = append(o.IncludeDirs, dir)
		return nil
	})
	return func(args []string) error {
		if len(args) != 1 {
			return usagef("expected one FILE, got %d", len(args))
		}
		root, err := findStruct(*idlPath, *typeName, o)
		if err != nil {
			return err
		}
		src, err := s.source(args[0])
		if err != nil {
			return err
		}
		name, data := sourceName(src), make([]byte, src.Size())
		if _, err := src.ReadAt(data, 0); err != nil && err != io.EOF {
			return err
		}
		if offset >= len(data) {
			return fmt.Errorf("%s has %d bytes, so no struct starts at offset %d", name, len(data), offset)
		}
		for more := true; more; more = *all && offset < len(data) && s.ctx.Err() == nil {
			offset, err = dump.Struct(s.stdout, data, offset, root)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		if offset < len(data) && !*all {
			s.notice(fmt.Sprintf("%d more bytes follow, from offset %d; --all shows them as further structs", len(data)-offset, offset))
		}
		return s.ctx.Err()
	}
}

// findStruct returns the struct that --idl and --type name, or nil without them.
func findStruct(path, name string, o idl.Options) (*idl.Type, error) {
	if path == "" || name == "" {
		if path != name {
			return nil, usagef("--idl and --type go together")
		}
		return nil, nil
	}
	files, err := idl.Load([]string{path}, o)
	if err != nil {
		return nil, err
	}
	file := files[len(files)-1]
	if t := file.Type(name); t != nil && t.Struct != nil {
		return t, nil
	}
	var names []string
	for _, s := range file.Structs {
		names = append(names, s.Name)
	}
	return nil, usagef("%s has no struct %s; it has [%s]", path, name, strings.Join(names, " "))
}
