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

// A vault encrypts a file's metadata. A nil vault leaves it plain.
type vault struct {
	algorithm       parquet.EncryptionAlgorithm
	footerKey       *crypt.Key
	keyMetadata     []byte
	plaintextFooter bool
}

// newVault finds all the keys, and gives the leaves theirs.
func newVault(o *format.Encryption, y *layout) (*vault, error) {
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
	v := &vault{keyMetadata: bytes.Clone(o.FooterKeyMetadata), plaintextFooter: o.PlaintextFooter}
	if o.CTR {
		v.algorithm.AesGcmCtrV1 = &parquet.AesGcmCtrV1{AadPrefix: a.AadPrefix, AadFileUnique: a.AadFileUnique, SupplyAadPrefix: a.SupplyAadPrefix}
	} else {
		v.algorithm.AesGcmV1 = &a
	}

	keys := keyFinder{o, slices.Concat(o.Keys.AADPrefix, a.AadFileUnique), map[string][]byte{}}
	var err error
	v.footerKey, err = keys.find(o.Keys.Footer, o.FooterKeyMetadata)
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
			l.key, l.crypto = v.footerKey, &parquet.ColumnCryptoMetaData{EncryptionWithFooterKey: &parquet.EncryptionWithFooterKey{}}
		}
	}
	return v, nil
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
	return c.leaf.key.For(len(c.w.footer.RowGroups), c.leaf.number)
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

func (v *vault) magic() string {
	if v != nil && !v.plaintextFooter {
		return "PARE"
	}
	return "PAR1"
}

// censor keeps a plaintext footer from telling that an encrypted column is in order.
func (v *vault) censor(sorting []parquet.SortingColumn, y *layout) []parquet.SortingColumn {
	switch i := slices.IndexFunc(sorting, func(s parquet.SortingColumn) bool { return y.leaves[s.ColumnIdx].key != nil }); {
	case i < 0 || !v.plaintextFooter:
		return sorting
	case i > 0:
		return sorting[:i]
	}
	return nil
}

// hide puts a chunk's metadata under its column's key, unless an encrypted footer
// with the same key is going to do that.
func (v *vault) hide(c *parquet.ColumnChunk, l *leaf, group int) (err error) {
	c.CryptoMetadata = l.crypto
	if l.key == nil || l.key == v.footerKey && !v.plaintextFooter {
		return nil
	}
	m := c.MetaData
	c.EncryptedColumnMetadata, err = marshal(m, l.key.For(group, l.number), crypt.ColumnMetaData)
	c.MetaData = nil
	if v.plaintextFooter {
		// Readers without the key still need the chunk's place.
		c.MetaData = &parquet.ColumnMetaData{
			Type: m.Type, PathInSchema: m.PathInSchema, Codec: m.Codec, Encodings: []parquet.Encoding{parquet.EncodingPlain}, NumValues: m.NumValues,
			TotalUncompressedSize: m.TotalUncompressedSize, TotalCompressedSize: m.TotalCompressedSize,
			DataPageOffset: m.DataPageOffset, DictionaryPageOffset: m.DictionaryPageOffset, BloomFilterOffset: m.BloomFilterOffset,
		}
	}
	return err
}

// footer returns what is stored before the footer's length.
func (v *vault) footer(meta *parquet.FileMetaData) ([]byte, error) {
	switch {
	case v == nil:
		return compact.Marshal(meta)
	case v.plaintextFooter:
		meta.EncryptionAlgorithm, meta.FooterSigningKeyMetadata = &v.algorithm, v.keyMetadata
		plain, err := compact.Marshal(meta)
		return append(plain, v.footerKey.Sign(plain)...), err
	}
	front, err := compact.Marshal(&parquet.FileCryptoMetaData{EncryptionAlgorithm: v.algorithm, KeyMetadata: v.keyMetadata})
	if err != nil {
		return nil, err
	}
	sealed, err := marshal(meta, v.footerKey.For(0, 0), crypt.Footer)
	return append(front, sealed...), err
}
