package zstd

import "math/bits"

// A histogram counts the codes of one field.
type histogram [maxCodes]uint32

// log2Table holds 256*log2(1+i/256). It is built from integers, so that every
// machine makes the same choices.
var log2Table = func() (t [256]uint8) {
	for i := range t {
		x := uint64(256+i) << 22
		for range 8 { // squaring doubles the logarithm, which yields its next bit
			x = x * x >> 30
			bit := x >> 31
			t[i], x = t[i]<<1|uint8(bit), x>>bit
		}
	}
	return t
}()

// log2 returns about 256*log2(v), for v > 0.
func log2(v uint32) int {
	zeros := bits.LeadingZeros32(v)
	return (31-zeros)<<8 + int(log2Table[uint8(v<<(zeros&31)>>23)])
}

// fit shares the states in proportion to the counts, which add up to total.
// There must be a state for each symbol that occurs.
func (d *distribution) fit(counts *histogram, total, log int) {
	*d = distribution{log: log}
	excess := -1 << log
	for s, c := range counts {
		if c > 0 {
			share := max(1, (int(c)<<log+total/2)/total)
			d.share[s], d.symbols = int16(share), s+1
			excess += share
		}
	}
	// One state more or less changes a symbol's cost by about count/(share±1/2).
	for excess != 0 {
		step, best := -min(max(excess, -1), 1), -1
		for s, share := range d.share[:d.symbols] {
			if share == 0 || int(share)+step == 0 {
				continue
			}
			if best < 0 || step*int(counts[s])*(2*int(d.share[best])+step) > step*int(counts[best])*(2*int(share)+step) {
				best = s
			}
		}
		d.share[best] += int16(step)
		excess += step
	}
}

// impossible is the cost of what cannot be coded.
const impossible = 1 << 29

// cost returns about how many bits the counted symbols would take.
func (d *distribution) cost(counts *histogram) int {
	sum := 0
	for s, c := range counts {
		if c == 0 {
			continue
		}
		share := d.share[s]
		if share == 0 {
			return impossible
		}
		sum += int(c) * (d.log<<8 - log2(uint32(max(share, 1))))
	}
	return sum >> 8
}

// An fseEncoder runs a decoding table backwards. Its states are the decoder's
// plus the table's size.
type fseEncoder struct {
	// For a symbol, a state gives up (state+width)>>16 bits, and what is left of
	// it, plus first, is the index in next.
	width, first [maxCodes]int32
	next         [maxStates]uint16
	distribution distribution
}

func (e *fseEncoder) build(d *distribution) {
	var symbol [maxStates]uint8
	var at [maxCodes]uint16
	d.spread(&symbol, &at)
	e.distribution = *d
	sum := 0
	for s := range d.symbols {
		n := int(at[s])
		most := d.log - highBit(uint32(n|1))
		e.width[s], e.first[s] = int32((most-1)<<16+1<<16-n<<most), int32(sum-n)
		at[s] = uint16(sum)
		sum += n
	}
	for i, s := range symbol[:sum] {
		e.next[at[s%maxCodes]%maxStates] = uint16(sum + i)
		at[s%maxCodes]++
	}
}

// start returns a state for the last symbol: the one that would read most bits.
func (e *fseEncoder) start(symbol uint8) uint32 {
	share := e.distribution.share[symbol]
	return uint32(e.next[e.first[symbol]+int32(max(share, 1))])
}

// encode returns the state for symbol, and writes how it leads to state.
func (e *fseEncoder) encode(w *bitWriter, state uint32, symbol uint8) uint32 {
	n := uint(state+uint32(e.width[symbol%maxCodes])) >> 16 & 31
	w.add(uint64(state&(1<<n-1)), n)
	return uint32(e.next[(state>>n+uint32(e.first[symbol%maxCodes]))%maxStates])
}

// finish writes the state that the decoder starts in.
func (e *fseEncoder) finish(w *bitWriter, state uint32) {
	log := uint(e.distribution.log)
	w.add(lowBits(uint64(state), log), log)
	w.flush()
}
