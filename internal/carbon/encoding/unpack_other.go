//go:build !amd64 || purego

package encoding

func Unpack64(dst []int64, src []byte, width int, delta bool, base int64) {
	UnpackPlain(dst, src, width, delta, base)
}

func Unpack32(dst []int32, src []byte, width int, delta bool, base int64) {
	UnpackPlain(dst, src, width, delta, base)
}

func UnpackCodes(dst []uint32, src []byte) uint32 { return unpackCodesPlain(dst, src) }

func UnpackDates(dst []int32, src []byte) int32 { return unpackDatesPlain(dst, src) }
