//go:build !amd64 || purego

package lz77

func (f *finder) fillLanes(src []byte, start, n int) { f.fillLanesGeneric(src, start, n) }
