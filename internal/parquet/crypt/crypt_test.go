package crypt

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/testkit/must"
)

var (
	secret = []byte("0123456789abcdef")
	nonce  = []byte("twelve bytes")
	plain  = []byte("the bytes of a module, longer than two blocks")
)

func standardGCM() cipher.AEAD { return must.Get(cipher.NewGCM(must.Get(aes.NewCipher(secret)))) }

func withLength(parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return append(binary.LittleEndian.AppendUint32(nil, uint32(len(body))), body...)
}

// The AAD of each module of row group 1, column 2 and page 3, by section 4.4.2 of Encryption.md.
var moduleAADs = map[Module]string{
	Footer:               "file\x00",
	ColumnMetaData:       "file\x01\x01\x00\x02\x00",
	DataPage:             "file\x02\x01\x00\x02\x00\x03\x00",
	DictionaryPage:       "file\x03\x01\x00\x02\x00",
	DataPageHeader:       "file\x04\x01\x00\x02\x00\x03\x00",
	DictionaryPageHeader: "file\x05\x01\x00\x02\x00",
	ColumnIndex:          "file\x06\x01\x00\x02\x00",
	OffsetIndex:          "file\x07\x01\x00\x02\x00",
	BloomHeader:          "file\x08\x01\x00\x02\x00",
	BloomBitset:          "file\x09\x01\x00\x02\x00",
}

// byHand stores a module with the standard library alone.
func byHand(m Module, ctr bool, nonce []byte) []byte {
	if ctr && (m == DataPage || m == DictionaryPage) {
		text := slices.Clone(plain)
		cipher.NewCTR(must.Get(aes.NewCipher(secret)), slices.Concat(nonce, []byte{0, 0, 0, 1})).XORKeyStream(text, text)
		return withLength(nonce, text)
	}
	return withLength(nonce, standardGCM().Seal(nil, nonce, plain, []byte(moduleAADs[m])))
}

func TestModulesAreStoredAsSpecified(t *testing.T) {
	for _, ctr := range []bool{false, true} {
		c := must.Get(NewKey(secret, []byte("file"), ctr)).For(1, 2)
		for m := range moduleAADs {
			opened, err := c.Open(byHand(m, ctr, nonce), m, 3)
			if err != nil || !bytes.Equal(opened, plain) {
				t.Errorf("module %d, ctr %v: opened %q, %v", m, ctr, opened, err)
			}
			sealed := must.Get(c.Seal(nil, plain, m, 3))
			if want := byHand(m, ctr, sealed[4:16]); !bytes.Equal(sealed, want) {
				t.Errorf("module %d, ctr %v: sealed as\n%x, want\n%x", m, ctr, sealed, want)
			}
			if again := must.Get(c.Seal(nil, plain, m, 3)); bytes.Equal(again[4:16], sealed[4:16]) {
				t.Errorf("module %d, ctr %v: a nonce was used twice", m, ctr)
			}
		}
	}
}

func TestChangedAndMovedModulesAreRefused(t *testing.T) {
	key := must.Get(NewKey(secret, []byte("file"), false))
	refused := func(what string, c *Cipher, stored []byte, m Module, page int) {
		if _, err := c.Open(slices.Clone(stored), m, page); !errors.Is(err, fault.ErrCorrupt) {
			t.Errorf("%s: got %v", what, err)
		}
	}
	stored := byHand(DataPage, false, nonce)
	for i := range stored {
		changed := slices.Clone(stored)
		changed[i] ^= 1
		refused("a changed byte", key.For(1, 2), changed, DataPage, 3)
		refused("a cut module", key.For(1, 2), stored[:i], DataPage, 3)
	}
	refused("another row group", key.For(0, 2), stored, DataPage, 3)
	refused("another column", key.For(1, 1), stored, DataPage, 3)
	refused("another page", key.For(1, 2), stored, DataPage, 4)
	refused("another module", key.For(1, 2), stored, DataPageHeader, 3)
	refused("another file", must.Get(NewKey(secret, []byte("other"), false)).For(1, 2), stored, DataPage, 3)
}

func TestOrdinalsDoNotWrap(t *testing.T) {
	key := must.Get(NewKey(secret, nil, false))
	for _, at := range [][3]int{{MaxOrdinal + 1, 0, 0}, {0, MaxOrdinal + 1, 0}, {0, 0, MaxOrdinal + 1}} {
		if _, err := key.For(at[0], at[1]).Seal(nil, plain, DataPage, at[2]); !errors.Is(err, fault.ErrLimit) {
			t.Errorf("row group, column and page %v: got %v", at, err)
		}
	}
}

func TestFooterSignatureIsNonceAndTag(t *testing.T) {
	key := must.Get(NewKey(secret, []byte("file"), false))
	tag := standardGCM().Seal(nil, nonce, plain, []byte(moduleAADs[Footer]))[len(plain):]
	for _, signature := range [][]byte{slices.Concat(nonce, tag), key.Sign(plain)} {
		if err := key.Verify(plain, signature); err != nil {
			t.Error(err)
		}
		if key.Verify(plain[1:], signature) == nil || key.Verify(plain, signature[1:]) == nil {
			t.Error("a changed footer or signature passed")
		}
	}
}

func TestKeysAreFoundByPath(t *testing.T) {
	keys := map[string][]byte{"a.list.element": []byte("stored"), "b": []byte("parent"), "b.c": []byte("leaf")}
	for _, c := range []struct {
		stored, logical []string
		want            string
	}{
		{[]string{"a", "list", "element"}, []string{"a"}, "stored"},
		{[]string{"b", "list", "element", "c"}, []string{"b", "c"}, "leaf"},
		{[]string{"b", "d"}, []string{"b", "d"}, "parent"},
		{[]string{"c"}, []string{"c"}, ""},
	} {
		if got, ok := ByPath(keys, c.stored, c.logical); string(got) != c.want || ok != (c.want != "") {
			t.Errorf("%q: got %q, want %q", c.stored, got, c.want)
		}
	}
}
