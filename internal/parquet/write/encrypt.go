package write

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// An encryptor encrypts a file's metadata. A nil encryptor leaves it plain.
type encryptor struct {
	algorithm       parquet.EncryptionAlgorithm
	footerKey       *crypt.Key
	keyMetadata     []byte
	plaintextFooter bool
}

// newEncryptor finds all the keys, and gives the leaves theirs.
func newEncryptor(o *format.Encryption, y *layout) (*encryptor, error) {
	if o == nil {
		return nil, nil
	}
	if err := checkKeyNames(o, y); err != nil {
		return nil, err
	}
	const uniqueBytes = 8
	a := parquet.AesGcmV1{AadFileUnique: make([]byte, uniqueBytes), SupplyAadPrefix: compact.Some(o.WithholdAADPrefix)}
	rand.Read(a.AadFileUnique)
	switch prefix := o.Keys.AADPrefix; {
	case len(prefix) == 0 && o.WithholdAADPrefix:
		return nil, fault.Schema("there is no AAD prefix to withhold")
	case len(prefix) > 0 && !o.WithholdAADPrefix:
		a.AadPrefix = bytes.Clone(prefix)
	}
	x := &encryptor{keyMetadata: bytes.Clone(o.FooterKeyMetadata), plaintextFooter: o.PlaintextFooter}
	if o.CTR {
		x.algorithm.AesGcmCtrV1 = &parquet.AesGcmCtrV1{AadPrefix: a.AadPrefix, AadFileUnique: a.AadFileUnique, SupplyAadPrefix: a.SupplyAadPrefix}
	} else {
		x.algorithm.AesGcmV1 = &a
	}

	keys := keyFinder{o, slices.Concat(o.Keys.AADPrefix, a.AadFileUnique), map[string][]byte{}}
	var err error
	x.footerKey, err = keys.find(o.Keys.Footer, o.FooterKeyMetadata)
	if err != nil {
		return nil, fault.InPart(err, "footer")
	}
	for _, l := range y.leaves {
		given, hasKey := crypt.ByPath(o.Keys.Columns, l.path, l.names)
		metadata, hasMetadata := crypt.ByPath(o.ColumnKeyMetadata, l.path, l.names)
		if hasKey || hasMetadata {
			l.key, err = keys.find(given, metadata)
			if err != nil {
				return nil, fault.InColumn(err, l.name())
			}
			own := &parquet.EncryptionWithColumnKey{PathInSchema: l.path, KeyMetadata: bytes.Clone(metadata)}
			l.crypto = &parquet.ColumnCryptoMetaData{EncryptionWithColumnKey: own}
		} else if !o.PlaintextFooter || len(o.Keys.Columns)+len(o.ColumnKeyMetadata) == 0 {
			l.key, l.crypto = x.footerKey, &parquet.ColumnCryptoMetaData{EncryptionWithFooterKey: &parquet.EncryptionWithFooterKey{}}
		}
	}
	return x, nil
}

// checkKeyNames refuses a key for no column: a slip in a name would leave the
// column that was meant in the clear.
func checkKeyNames(o *format.Encryption, y *layout) error {
	known := map[string]bool{}
	for _, l := range y.leaves {
		known[strings.Join(l.path, ".")] = true
		for n := range l.names {
			known[colpath.Join(l.names[:n+1]...)] = true
		}
	}
	for _, named := range []map[string][]byte{o.Keys.Columns, o.ColumnKeyMetadata} {
		for _, name := range slices.Sorted(maps.Keys(named)) {
			if known[name] {
				continue
			}
			if _, err := colpath.Find(y.schema, name); err != nil {
				return fmt.Errorf("a column key: %w", err)
			}
			return fault.Schema("a column key: write the path %s with no needless quotes", name)
		}
	}
	return nil
}

type keyFinder struct {
	*format.Encryption
	aad    []byte
	looked map[string][]byte
}

// find returns the given key, or else the one that Lookup has for the metadata.
func (f keyFinder) find(given, metadata []byte) (_ *crypt.Key, err error) {
	if len(given) == 0 && f.Keys.Lookup != nil {
		given = f.looked[string(metadata)]
		if given == nil {
			given, err = f.Keys.Lookup(bytes.Clone(metadata))
			if err != nil {
				return nil, fmt.Errorf("looking up a key: %w", err)
			}
			f.looked[string(metadata)] = bytes.Clone(given)
		}
	}
	if len(given) == 0 {
		return nil, fault.Schema("no key was given to encrypt with")
	}
	return crypt.NewKey(given, f.aad, f.CTR)
}

// cipher returns nil for a plain column.
func (c *chunk) cipher() *crypt.Cipher {
	return c.leaf.key.For(len(c.w.groups), c.leaf.number)
}

// seal returns a module as it is stored: in *buf, or as it is if cipher is nil.
func seal(cipher *crypt.Cipher, buf *[]byte, plain []byte, m crypt.Module, page int) (_ []byte, err error) {
	if cipher == nil {
		return plain, nil
	}
	*buf, err = cipher.Seal((*buf)[:0], plain, m, page)
	return *buf, err
}

// marshal encodes and seals a module.
func marshal(v compact.Struct, cipher *crypt.Cipher, m crypt.Module) ([]byte, error) {
	plain, err := compact.Marshal(v)
	if err != nil {
		return nil, err
	}
	return seal(cipher, new([]byte), plain, m, 0)
}

func (x *encryptor) magic() string {
	if x != nil && !x.plaintextFooter {
		return "PARE"
	}
	return "PAR1"
}

// publicOrder returns as much of an order as may be recorded: a plaintext footer must not
// tell that an encrypted column is sorted.
func (x *encryptor) publicOrder(sorting []parquet.SortingColumn, y *layout) []parquet.SortingColumn {
	switch i := slices.IndexFunc(sorting, func(s parquet.SortingColumn) bool { return y.leaves[s.ColumnIdx].key != nil }); {
	case i < 0 || !x.plaintextFooter:
		return sorting
	case i > 0:
		return sorting[:i]
	}
	return nil
}

// hide puts a chunk's metadata under its column's key, unless an encrypted footer
// with the same key is going to do that.
func (x *encryptor) hide(c *parquet.ColumnChunk, l *leaf, group int) (err error) {
	c.CryptoMetadata = l.crypto
	if l.key == nil || l.key == x.footerKey && !x.plaintextFooter {
		return nil
	}
	m := c.MetaData
	c.EncryptedColumnMetadata, err = marshal(m, l.key.For(group, l.number), crypt.ColumnMetaData)
	c.MetaData = nil
	if x.plaintextFooter {
		// Readers without the key still need the chunk's place.
		c.MetaData = &parquet.ColumnMetaData{
			Type: m.Type, PathInSchema: m.PathInSchema, Codec: m.Codec, Encodings: []parquet.Encoding{parquet.EncodingPlain}, NumValues: m.NumValues,
			TotalUncompressedSize: m.TotalUncompressedSize, TotalCompressedSize: m.TotalCompressedSize,
			DataPageOffset: m.DataPageOffset, DictionaryPageOffset: m.DictionaryPageOffset, BloomFilterOffset: m.BloomFilterOffset,
		}
	}
	return err
}

// announce names the algorithm in a plaintext footer.
func (x *encryptor) announce(meta *parquet.FileMetaData) {
	if x != nil && x.plaintextFooter {
		meta.EncryptionAlgorithm, meta.FooterSigningKeyMetadata = &x.algorithm, x.keyMetadata
	}
}

// protect returns what is stored before the footer's length.
func (x *encryptor) protect(footer []byte) ([]byte, error) {
	switch {
	case x == nil:
		return footer, nil
	case x.plaintextFooter:
		return append(footer, x.footerKey.Sign(footer)...), nil
	}
	front, err := compact.Marshal(&parquet.FileCryptoMetaData{EncryptionAlgorithm: x.algorithm, KeyMetadata: x.keyMetadata})
	if err != nil {
		return nil, err
	}
	return x.footerKey.For(0, 0).Seal(front, footer, crypt.Footer, 0)
}
