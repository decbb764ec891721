package read

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/sys/fault"
)

// A keyring finds the keys of one file.
type keyring struct {
	format.Keys
	aad     []byte
	ctr     bool
	refusal error // why no key is of use, if none is
	footer  *crypt.Key
	signed  bool // the footer is plaintext

	mu     sync.Mutex
	looked map[string][]byte // the answers of Lookup
}

func missingKey(format string, args ...any) error {
	return fault.New(fs.ErrPermission, format, args...)
}

func isMissingKey(err error) bool { return errors.Is(err, fs.ErrPermission) }

// newKeyring finds the footer key, if that can be had.
func newKeyring(algorithm *parquet.EncryptionAlgorithm, keyMetadata []byte, keys *format.Keys) (*keyring, error) {
	k := &keyring{Keys: *cmp.Or(keys, new(format.Keys)), looked: map[string][]byte{}}
	var stored, unique []byte
	var supply bool
	if a := algorithm.AesGcmV1; a != nil {
		stored = a.AadPrefix
		unique = a.AadFileUnique
		supply = a.SupplyAadPrefix.Value
	} else if a := algorithm.AesGcmCtrV1; a != nil {
		stored = a.AadPrefix
		unique = a.AadFileUnique
		supply = a.SupplyAadPrefix.Value
		k.ctr = true
	} else {
		return nil, fault.Unsupported("an encryption algorithm that is not known")
	}
	switch given := k.AADPrefix; {
	case supply && len(given) == 0:
		k.refusal = missingKey("the file is encrypted with an AAD prefix that it does not store, and none was given")
		return k, nil
	case supply:
		stored = given
	case len(given) > 0 && !bytes.Equal(given, stored):
		return nil, fault.Corrupt("the file was not written with the given AAD prefix: the prefix is wrong, or this is another file")
	}
	k.aad = slices.Concat(stored, unique)
	var err error
	k.footer, err = k.key(k.Footer, keyMetadata)
	return k, err
}

// key returns the given key or else the one that Lookup has, or nil.
func (k *keyring) key(given, metadata []byte) (*crypt.Key, error) {
	if len(given) == 0 && k.Lookup != nil {
		k.mu.Lock()
		defer k.mu.Unlock()
		var known bool
		given, known = k.looked[string(metadata)]
		if !known {
			found, err := k.Lookup(bytes.Clone(metadata))
			if err != nil {
				return nil, fmt.Errorf("looking up a key: %w", err)
			}
			given = bytes.Clone(found)
			k.looked[string(metadata)] = given
		}
	}
	if len(given) == 0 {
		return nil, nil
	}
	return crypt.NewKey(given, k.aad, k.ctr)
}

// decryptFooter opens, in place, a footer that follows its FileCryptoMetaData.
func decryptFooter(stored []byte, keys *format.Keys) (*keyring, []byte, error) {
	var meta parquet.FileCryptoMetaData
	n, err := new(compact.Decoder).Decode(stored, &meta)
	if err != nil {
		return nil, nil, thriftError(err)
	}
	k, err := newKeyring(&meta.EncryptionAlgorithm, meta.KeyMetadata, keys)
	if err != nil {
		return nil, nil, err
	}
	if k.footer == nil {
		return nil, nil, cmp.Or(k.refusal, missingKey("the file is encrypted, and its footer key was not given"))
	}
	footer, err := k.footer.For(0, 0).Open(stored[n:], crypt.Footer, 0)
	return k, footer, err
}

// checkSignedFooter checks the signature if the footer key is at hand.
func checkSignedFooter(meta *parquet.FileMetaData, footer, signature []byte, keys *format.Keys) (*keyring, error) {
	k, err := newKeyring(meta.EncryptionAlgorithm, meta.FooterSigningKeyMetadata, keys)
	if err != nil {
		return nil, err
	}
	k.signed = true
	if k.footer == nil {
		return k, nil
	}
	return k, k.footer.Verify(footer, signature)
}

// FooterEncrypted reports whether the schema and the key-value pairs are secret.
func (f *File) FooterEncrypted() bool { return f.keys != nil && !f.keys.signed }

// CheckSigned fails if an encrypted file was opened without its signature being checked.
func (f *File) CheckSigned() error {
	if f.keys.footer != nil {
		return nil
	}
	return cmp.Or(f.keys.refusal, missingKey("the footer's signature cannot be checked, as the footer key was not given"))
}

// CheckKeysApply fails if an encrypted file evades the keys that were given, as one
// that anyone wrote could. A footer key must check the signature. Without one, the
// keys must open some chunk, and no column that they name may be plain.
func (f *File) CheckKeysApply() error {
	k := f.keys
	if k.footer != nil || len(k.Footer) > 0 {
		return f.CheckSigned()
	}
	const remedy = "; AllowPlain (--allow-plain) reads it"
	unopened := missingKey("the keys that were given open nothing in the file" + remedy)
	if f.Groups() == 0 {
		unopened = nil
	}
	for leaf := range f.leaves {
		for group := 0; group < f.Groups() && f.leaves[leaf].element != nil; group++ {
			var c parquet.ColumnChunk
			if err := f.decodeChunk(&c, group, leaf); err != nil {
				return err
			}
			if c.CryptoMetadata == nil && c.MetaData != nil {
				if _, named := crypt.ByPath(k.Columns, c.MetaData.PathInSchema, f.steps(leaf)); named {
					return fault.InColumn(missingKey("the column is not encrypted, though its key was given"+remedy), f.path(leaf))
				}
			} else if unopened != nil && c.EncryptedColumnMetadata != nil {
				key, err := f.unlock(&c, group, leaf)
				if key != nil && err == nil || err != nil && !isMissingKey(err) {
					unopened = f.inChunk(err, group, leaf)
				}
			}
		}
	}
	return unopened
}

// LeafEncrypted reports whether any chunk of a leaf is encrypted.
func (f *File) LeafEncrypted(leaf int) (bool, error) {
	for group := 0; group < f.Groups() && f.keys != nil && f.leaves[leaf].element != nil; group++ {
		var meta parquet.ColumnChunk
		if err := f.decodeChunk(&meta, group, leaf); err != nil || meta.CryptoMetadata != nil {
			return true, err
		}
	}
	return false, nil
}

// decodeChunk decodes a chunk's metadata, without decrypting any. An encrypted
// file's footer is always held.
func (f *File) decodeChunk(c *parquet.ColumnChunk, group, leaf int) error {
	starts := f.chunks[group][f.leaves[leaf].column:]
	return f.inChunk(unmarshalFront(f.footer[starts[0]:starts[1]], c), group, leaf)
}

// ordinal returns the number of a row group in the AAD of its modules.
func (f *File) ordinal(group int) int {
	if o := f.meta.RowGroups[group].Ordinal; o.Valid {
		return int(o.Value)
	}
	return group
}

// unlock returns the key of a chunk, or nil if it is plain, and decrypts its metadata.
func (f *File) unlock(c *parquet.ColumnChunk, group, leaf int) (key *crypt.Key, err error) {
	k := f.keys
	switch {
	case c.CryptoMetadata == nil:
		return nil, nil
	case k == nil:
		return nil, fault.Corrupt("the column is encrypted, and the footer names no algorithm")
	case k.refusal != nil:
		return nil, k.refusal
	}
	if own := c.CryptoMetadata.EncryptionWithColumnKey; own != nil {
		given, _ := crypt.ByPath(k.Columns, own.PathInSchema, f.steps(leaf))
		key, err = k.key(given, own.KeyMetadata)
		if key == nil {
			return nil, cmp.Or(err, missingKey("the column is encrypted, and its key was not given"))
		}
	} else if key = k.footer; key == nil {
		return nil, missingKey("the column is encrypted with the footer key, which was not given")
	}
	if c.EncryptedColumnMetadata != nil {
		plain, err := key.For(f.ordinal(group), int(f.leaves[leaf].column)).Open(bytes.Clone(c.EncryptedColumnMetadata), crypt.ColumnMetaData, 0)
		if err != nil {
			return nil, err
		}
		c.MetaData = new(parquet.ColumnMetaData)
		return key, unmarshalFront(plain, c.MetaData)
	}
	return key, nil
}
