// Package entropy is what the encoders of Zstandard and gzip have in common:
// counting bytes, and choosing Huffman codes.
package entropy

const (
	maxSymbols = 288
	maxBits    = 15

	// A key is a count above a symbol.
	symbolBits = 9
)

// CodeLengths sets the length of each symbol's Huffman code, at most limit, or 0 if
// its count is. At least two counts are not 0, and their sum is below 1<<23.
func CodeLengths(lengths []uint8, counts []uint32, limit int) {
	var room, spare [maxSymbols]uint32
	n := 0
	for s, c := range counts {
		room[n] = c<<symbolBits | uint32(s)
		n += int(min(c, 1))
	}
	rarestFirst := sortKeys(room[:n], spare[:n])
	perLength := countLengths(rarestFirst, limit)
	clear(lengths)
	for length := limit; length > 0; length-- {
		for _, key := range rarestFirst[:perLength[length]] {
			lengths[key%(1<<symbolBits)] = uint8(length)
		}
		rarestFirst = rarestFirst[perLength[length]:]
	}
}

// sortKeys is a radix sort by count: comparisons would be mispredicted, and cost
// more than coding a small page. The result is in either argument.
func sortKeys(keys, spare []uint32) []uint32 {
	const digitBits = 6
	var all uint32
	for _, key := range keys {
		all |= key
	}
	for shift := uint(symbolBits); all>>shift != 0; shift += digitBits {
		var next [1 << digitBits]uint16
		for _, key := range keys {
			next[key>>(shift&31)%(1<<digitBits)]++
		}
		sum := uint16(0)
		for digit, n := range &next {
			next[digit] = sum
			sum += n
		}
		for _, key := range keys {
			digit := key >> (shift & 31) % (1 << digitBits)
			spare[next[digit]] = key
			next[digit]++
		}
		keys, spare = spare, keys
	}
	return keys
}

// countLengths returns how many codes of each length the sorted keys get.
func countLengths(keys []uint32, limit int) (perLength [maxBits + 1]int) {
	// Inner nodes are made in order of weight, so they and the leaves are two queues.
	var weight [maxSymbols]uint32
	var parent, leaves, depth [maxSymbols]uint16
	leaf, inner := 0, 0
	root := len(keys) - 2
	for node := 0; node <= root; node++ {
		for range 2 {
			if leaf < len(keys) && (inner == node || keys[leaf]>>symbolBits <= weight[inner]) {
				weight[node] += keys[leaf] >> symbolBits
				leaves[node]++
				leaf++
			} else {
				weight[node] += weight[inner]
				parent[inner] = uint16(node)
				inner++
			}
		}
	}
	excess := -1 << limit
	for node := root; node >= 0; node-- {
		if node < root {
			depth[node] = depth[parent[node]] + 1
		}
		length := min(int(depth[node])+1, limit)
		perLength[length] += int(leaves[node])
		excess += int(leaves[node]) << (limit - length)
	}
	// Cutting long codes short has overfilled the tree. Each of these steps makes
	// room for one of them, beside the longest code that can still grow.
	for ; excess > 0; excess-- {
		length := limit - 1
		for perLength[length] == 0 {
			length--
		}
		perLength[length]--
		perLength[length+1] += 2
		perLength[limit]--
	}
	return perLength
}
