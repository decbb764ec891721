package wire

// These are for generated code that is to be cheap to compile, so none is inlined.

// StartField writes the header of the field after the one numbered *last, sets that,
// and leaves room for more bytes.
//
//go:noinline
func StartField(b []byte, p int, last *int, id int, typ byte, more int) ([]byte, int) {
	b = Reserve(b, p, 4+more)
	p = PutField(b, p, *last, id, typ)
	*last = id
	return b, p
}

// EndStruct writes the stop byte, and returns what EncodeThrift does.
//
//go:noinline
func EndStruct(b []byte, p int) ([]byte, int, error) {
	b = Reserve(b, p, 1)
	return b, PutByte(b, p, Stop), nil
}

// PutBinaryByCall is [PutBinary].
//
//go:noinline
func PutBinaryByCall[S string | []byte](b []byte, p int, v S, more int) ([]byte, int) {
	return PutBinary(b, p, v, more)
}
