package format

// Keys are the secrets of a file. The public type has the same fields.
type Keys struct {
	Footer    []byte
	Columns   map[string][]byte
	AADPrefix []byte
	Lookup    func(metadata []byte) ([]byte, error)
}

// Empty reports whether k, which may be nil, holds no secret and no way to find one.
func (k *Keys) Empty() bool {
	return k == nil || len(k.Footer)+len(k.Columns)+len(k.AADPrefix) == 0 && k.Lookup == nil
}

// Encryption says how to encrypt a file. The public type has the same fields.
type Encryption struct {
	Keys              *Keys
	FooterKeyMetadata []byte
	ColumnKeyMetadata map[string][]byte
	CTR               bool
	PlaintextFooter   bool
	WithholdAADPrefix bool
}

// A Protected file is one of a format that has encryption.
type Protected interface {
	File
	// Encrypted reports whether any of it is, and FooterEncrypted whether its schema
	// and its key-value pairs are.
	Encrypted() bool
	FooterEncrypted() bool
	// LeafEncrypted reports true, with the error, if it cannot tell.
	LeafEncrypted(leaf int) (bool, error)
	// CheckKeysApply fails if the keys that it was opened with do not protect it.
	CheckKeysApply() error
	// CheckSigned fails if its footer has a signature that went unchecked.
	CheckSigned() error
}

// An Encrypter is a Writer of a format that has encryption.
type Encrypter interface {
	Writer
	// EncryptsFooter reports whether the schema, the key-value pairs and every leaf are encrypted.
	EncryptsFooter() bool
	Encrypts(leaf int) bool
}
