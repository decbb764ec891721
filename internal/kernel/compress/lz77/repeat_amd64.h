// REPEAT is lz77.Repeat for the decoders in assembly. It fills the bytes from to
// up to end with those at from, which lies offset > 0 before to, and jumps to next.
// It may write 31 bytes more. patterns is the address of lz77.Patterns. It
// clobbers from, to, offset, Y0 and X2.
#define REPEAT(from, to, end, offset, patterns, next) \
	CMPL    offset, $32                      \
	JCS     repeatNear                       \
repeatFar:                                   \
	VMOVDQU (from), Y0                       \
	VMOVDQU Y0, (to)                         \
	ADDQ    $32, from                        \
	ADDQ    $32, to                          \
	CMPQ    to, end                          \
	JCS     repeatFar                        \
	JMP     next                             \
repeatNear:                                  \
	VMOVDQU (from), X0                       \
	CMPL    offset, $16                      \
	JLS     repeatShuffle                    \
	VMOVDQU -16(to), X2                      \
repeatPeriod: /* it is in two registers, whose stores overlap */ \
	VMOVDQU X0, (to)                         \
	ADDQ    offset, to                       \
	VMOVDQU X2, -16(to)                      \
	CMPQ    to, end                          \
	JCS     repeatPeriod                     \
	JMP     next                             \
repeatShuffle:                               \
	SHLL    $5, offset                       \
	ADDQ    patterns, offset                 \
	VPSHUFB (offset), X0, X0                 \
	MOVBLZX 16(offset), offset               \
repeatPattern:                               \
	VMOVDQU X0, (to)                         \
	ADDQ    offset, to                       \
	CMPQ    to, end                          \
	JCS     repeatPattern                    \
	JMP     next
