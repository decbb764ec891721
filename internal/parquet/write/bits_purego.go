//go:build !(amd64 || arm64) || purego

package write

func copyFloats[T integer, F float32 | float64](dst []T, src []F) { copyFloatsGeneric(dst, src) }

func appendPlain[T integer](dst []byte, v []T) []byte { return appendPlainGeneric(dst, v) }
