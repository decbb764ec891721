package compress

import (
	"testing"

	"github.com/colophon/colophon/internal/testkit/sampledata"
)

func eachEncoder(b *testing.B, run func(b *testing.B, c Codec, data []byte)) {
	var data []byte
	for seed := range uint64(16) {
		data = append(data, sampledata.Data(seed, 64<<10)...)
	}
	for _, c := range []Codec{Snappy, Zstd, LZ4, Gzip} {
		b.Run(c.String(), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			run(b, c, data)
		})
	}
}

func BenchmarkEncode(b *testing.B) {
	eachEncoder(b, func(b *testing.B, c Codec, data []byte) {
		var encoded []byte
		for b.Loop() {
			encoded = Encode(c, Fast, encoded[:0], data)
		}
		b.ReportMetric(float64(len(encoded))/float64(len(data)), "size")
	})
}

func BenchmarkDecode(b *testing.B) {
	eachEncoder(b, func(b *testing.B, c Codec, data []byte) {
		encoded := Encode(c, Fast, nil, data)
		decoded := make([]byte, len(data), len(data)+Slack)
		for b.Loop() {
			if err := Decode(c, decoded, encoded); err != nil {
				b.Fatal(err)
			}
		}
	})
}
