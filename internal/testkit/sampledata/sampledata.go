// Package sampledata makes seeded inputs for the tests of codecs.
package sampledata

import (
	"encoding/binary"
	"math/rand/v2"
	"strings"
)

var words = strings.Fields(`the The THE of and information Information, international
	<div class="content"> </a></li> function() http://www. government. University
	español también größer Россия которые 中文 данных القرآن time. (people) =`)

// Data returns n bytes that mix noise, text, numbers, runs and repeats at every
// distance.
func Data(seed uint64, n int) []byte {
	r := rand.New(rand.NewPCG(seed, 0))
	upTo := func(log int) int { return 1 + r.IntN(1<<r.IntN(log+1)) }
	b := []byte{byte(seed)}
	for longest := 3 + r.IntN(12); len(b) < n; {
		end := len(b) + upTo(longest)
		kind := r.IntN(6)
		distance := min(upTo(17), len(b))
		number := r.Uint64() >> 40
		for len(b) < end {
			switch kind {
			case 0:
				b = append(b, byte(r.Uint32()))
			case 1:
				b = append(append(b, words[r.IntN(len(words))]...), ' ')
			case 2:
				number += r.Uint64N(uint64(distance) + 1)
				b = binary.LittleEndian.AppendUint64(b, number)
			case 3:
				b = append(b, byte(upTo(8)))
			default:
				b = append(b, b[len(b)-distance])
			}
		}
	}
	return b[:n:n]
}

// Set returns inputs of every small size and of some large ones.
func Set() (all [][]byte) {
	for n := range 200 {
		all = append(all, Data(uint64(n), n), make([]byte, n))
	}
	for i := range 40 {
		all = append(all, Data(uint64(i), 200+i*i*i*4))
	}
	noise := make([]byte, 70000)
	rand.NewChaCha8([32]byte{}).Read(noise)
	return append(all, noise, make([]byte, 200000))
}

// Brotli is what the reference encoder makes of Text, at its best quality.
const (
	Text = `The International University of Information, (people) THE GOVERNMENT. <div class="content"` +
		`>español también Россия 中文</div> aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa 1001 1002 1003 1004 of Information`
	Brotli = "\x1b\xd1\x00\xe0\xc5\x0d\x8e\x34\x2c\xab\x1e\x65\x58\x27\xe7\x07\xe5\x2f\x2a\x92\xc4\xfe\xec\xf3" +
		"\xdc\xc6\xae\xe0\x1a\xd5\x90\x92\x46\x90\x57\x99\x89\x24\x4b\xa0\x66\x92\xa0\x1f\x53\x2f\x3b\x3b" +
		"\xdf\x25\xcb\xf8\xca\x88\xa4\xc6\xdd\x75\x82\x0f\x1c\x16\xb1\x43\x14\x93\xb6\x36"
)
