//go:build !amd64 || purego

package lz77

func (f *finder) index(src []byte, start, n int) { f.indexGeneric(src, start, n) }

func (f *finder) parse(src []byte, start int) { f.parseGeneric(src, start) }
