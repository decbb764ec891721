//go:build !amd64 || purego

package bind

func skipASCII(_ cells, from int) (stop, size int) { return from, 0 }

func appendShort(data []byte, _ []int32, _ cells, from int) (_ []byte, stop int) { return data, from }
