//go:build !amd64 || purego

package write

func extremes[T integer](v []T, flip T) (low, high T) { return extremesGeneric(v, flip) }
