package crypt

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/subtle"
	"encoding/binary"
	"math"
	"slices"

	"github.com/colophon/colophon/internal/sys/fault"
)

// A Module is a kind of thing that is encrypted alone.
type Module uint8

// The modules, with the numbers that go into their AAD.
const (
	Footer Module = iota
	ColumnMetaData
	DataPage
	DictionaryPage
	DataPageHeader
	DictionaryPageHeader
	ColumnIndex
	OffsetIndex
	BloomHeader
	BloomBitset
)

const (
	lengthSize, nonceSize, tagSize = 4, 12, 16

	// SignatureSize is the bytes that follow a plaintext footer.
	SignatureSize = nonceSize + tagSize
	// MaxOrdinal is the highest number of a row group, column or page.
	MaxOrdinal = math.MaxInt16
)

// A Key is an AES key, bound to one file. It is safe for concurrent use.
type Key struct {
	block cipher.Block
	gcm   cipher.AEAD
	aad   []byte
	ctr   bool
}

// NewKey returns the key for a file whose AAD is its prefix and then its unique
// id. With ctr set, pages are encrypted without a tag.
func NewKey(key, fileAAD []byte, ctr bool) (*Key, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, fault.Schema("a key has %d bytes, and must have 16, 24 or 32", len(key))
	}
	gcm, err := cipher.NewGCM(block)
	return &Key{block, gcm, fileAAD, ctr}, err
}

// A Cipher seals and opens the modules of one column chunk, or the footer, on
// one goroutine.
type Cipher struct {
	key           *Key
	group, column int
	aad           []byte
}

// For returns the cipher of a chunk. The footer ignores the numbers. A nil key
// gives a nil cipher.
func (k *Key) For(group, column int) *Cipher {
	if k == nil {
		return nil
	}
	return &Cipher{key: k, group: group, column: column}
}

// prepare sets c.aad.
func (c *Cipher) prepare(m Module, page int) error {
	if max(c.group, c.column, page) > MaxOrdinal {
		return fault.Limit("an encrypted file has at most %d row groups, columns, and pages in a chunk", MaxOrdinal+1)
	}
	c.aad = append(append(c.aad[:0], c.key.aad...), byte(m))
	if m != Footer {
		c.aad = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(c.aad, uint16(c.group)), uint16(c.column))
	}
	if m == DataPage || m == DataPageHeader {
		c.aad = binary.LittleEndian.AppendUint16(c.aad, uint16(page))
	}
	return nil
}

func (c *Cipher) tagged(m Module) bool { return !c.key.ctr || m != DataPage && m != DictionaryPage }

// Overhead returns how many bytes Seal adds.
func (c *Cipher) Overhead(m Module) int {
	if c.tagged(m) {
		return lengthSize + nonceSize + tagSize
	}
	return lengthSize + nonceSize
}

func (c *Cipher) counterMode(dst, nonce, src []byte) {
	iv := [aes.BlockSize]byte{aes.BlockSize - 1: 1}
	copy(iv[:], nonce)
	cipher.NewCTR(c.key.block, iv[:]).XORKeyStream(dst, src)
}

// Seal appends a module as it is stored: its length, a random nonce, the
// ciphertext and any tag. page counts the data pages of the chunk.
func (c *Cipher) Seal(dst, plain []byte, m Module, page int) ([]byte, error) {
	if err := c.prepare(m, page); err != nil {
		return dst, err
	}
	size := len(plain) + c.Overhead(m)
	dst = binary.LittleEndian.AppendUint32(slices.Grow(dst, size), uint32(size-lengthSize))
	dst = dst[:len(dst)+nonceSize]
	nonce := dst[len(dst)-nonceSize:]
	rand.Read(nonce)
	if c.tagged(m) {
		return c.key.gcm.Seal(dst, nonce, plain, c.aad), nil
	}
	c.counterMode(dst[len(dst):len(dst)+len(plain)], nonce, plain)
	return dst[:len(dst)+len(plain)], nil
}

// StoredSize returns the size of the module whose first 4 bytes are in b.
func StoredSize(b []byte) int64 { return lengthSize + int64(binary.LittleEndian.Uint32(b)) }

var errAuthentication = fault.Corrupt("decryption failed: the key or the AAD prefix is wrong, or these bytes were changed or moved")

// Open decrypts a stored module in place, and returns the plaintext within it.
func (c *Cipher) Open(stored []byte, m Module, page int) ([]byte, error) {
	if len(stored) < c.Overhead(m) || StoredSize(stored) != int64(len(stored)) {
		return nil, fault.Corrupt("an encrypted module has the wrong length: the file was changed")
	}
	if err := c.prepare(m, page); err != nil {
		return nil, err
	}
	nonce, text := stored[lengthSize:lengthSize+nonceSize], stored[lengthSize+nonceSize:]
	if !c.tagged(m) {
		c.counterMode(text, nonce, text)
		return text, nil
	}
	plain, err := c.key.gcm.Open(text[:0], nonce, text, c.aad)
	if err != nil {
		return nil, errAuthentication
	}
	return plain, nil
}

// Sign returns the signature of a plaintext footer.
func (k *Key) Sign(footer []byte) []byte {
	nonce := make([]byte, nonceSize, SignatureSize)
	rand.Read(nonce)
	return append(nonce, k.tag(footer, nonce)...)
}

// Verify checks the signature of a plaintext footer.
func (k *Key) Verify(footer, signature []byte) error {
	if len(signature) != SignatureSize || subtle.ConstantTimeCompare(k.tag(footer, signature[:nonceSize]), signature[nonceSize:]) == 0 {
		return fault.Corrupt("the footer's signature is wrong: the footer key or the AAD prefix is wrong, or the footer was changed")
	}
	return nil
}

func (k *Key) tag(footer, nonce []byte) []byte {
	return k.gcm.Seal(nil, nonce, footer, append(slices.Clip(k.aad), byte(Footer)))[len(footer):]
}
