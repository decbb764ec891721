//go:build !amd64 || purego

package gzip

func (d *decoder) fast() { d.fastGeneric() }
