//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Each stream has the address of eight of its bytes, and their unread bits at the
// top of a register. Below them is a 1, whose place tells how many have been read.

#define OPEN(i, at, v) \
	MOVQ  (8*i)(BX), at \
	MOVL  at, AX        \
	SARQ  $3, at        \
	LEAQ  -7(DX)(at*1), at \
	ANDL  $7, AX        \
	MOVL  $256, v       \
	SHRXL AX, v, v

#define RELOAD(at, v) \
	TZCNTQ v, AX    \
	MOVL   AX, DX   \
	SHRL   $3, AX   \
	SUBQ   AX, at   \
	ANDL   $7, DX   \
	MOVQ   (at), v  \
	ORQ    $1, v    \
	SHLXQ  DX, v, v

#define SYMBOL(v, out) \
	SHRXQ   CX, v, AX      \
	MOVWLZX (BP)(AX*2), AX \
	SHLXQ   AX, v, v       \
	MOVB    AH, out

#define SYMBOLS(i) \
	SYMBOL(R12, i(DI))       \
	SYMBOL(R13, i(DI)(SI*1)) \
	SYMBOL(R14, i(DI)(SI*2)) \
	SYMBOL(R15, i(DI)(BX*1))

#define CLOSE(i, at, v) \
	SUBQ   DX, at       \
	TZCNTQ v, v         \
	LEAQ   64(at*8), at \
	SUBQ   v, at        \
	MOVQ   at, (8*i)(BX)

// func huffmanRoundsBMI2(table *huffmanTable, dst []byte, stride int, b []byte, pos *[4]int, rounds int)
TEXT ·huffmanRoundsBMI2(SB), NOSPLIT, $8-80
	MOVQ table+0(FP), BP
	MOVQ dst_base+8(FP), DI
	MOVQ stride+32(FP), SI
	MOVQ b_base+40(FP), DX
	MOVQ pos+64(FP), BX
	OPEN(0, R8, R12)
	OPEN(1, R9, R13)
	OPEN(2, R10, R14)
	OPEN(3, R11, R15)
	LEAQ (SI)(SI*2), BX
	MOVL $(64-const_maxCodeBits), CX
	MOVQ rounds+72(FP), AX
	MOVQ AX, left-8(SP)

	PCALIGN $64
round:
	RELOAD(R8, R12)
	RELOAD(R9, R13)
	RELOAD(R10, R14)
	RELOAD(R11, R15)
	SYMBOLS(0)
	SYMBOLS(1)
	SYMBOLS(2)
	SYMBOLS(3)
	SYMBOLS(4)
	ADDQ $const_perLoad, DI
	DECQ left-8(SP)
	JNE  round

	MOVQ b_base+40(FP), DX
	MOVQ pos+64(FP), BX
	CLOSE(0, R8, R12)
	CLOSE(1, R9, R13)
	CLOSE(2, R10, R14)
	CLOSE(3, R11, R15)
	RET

// Eight streams leave no registers for their addresses, which lie on the stack.
#define AT(i) (8*i)(SP)

#define OPEN8(i, v) \
	OPEN(i, CX, v) \
	MOVQ CX, AT(i)

#define RELOAD8(i, v) \
	TZCNTQ v, AX     \
	MOVQ   AT(i), v  \
	MOVL   AX, CX    \
	SHRL   $3, CX    \
	SUBQ   CX, v     \
	MOVQ   v, AT(i)  \
	ANDL   $7, AX    \
	MOVQ   (v), v    \
	ORQ    $1, v     \
	SHLXQ  AX, v, v

// GATHER is SYMBOL into byte i of x: so many stores of single bytes would set the pace.
#define GATHER(i, v, x) \
	SHRXQ   CX, v, AX             \
	VPINSRB $i, 1(BP)(AX*2), x, x \
	MOVBLZX (BP)(AX*2), AX        \
	SHLXQ   AX, v, v

#define SYMBOLS8(i) \
	GATHER(i, R8, X0)  \
	GATHER(i, R9, X1)  \
	GATHER(i, R10, X2) \
	GATHER(i, R11, X3) \
	GATHER(i, R12, X4) \
	GATHER(i, R13, X5) \
	GATHER(i, R14, X6) \
	GATHER(i, R15, X7)

#define CLOSE8(i, v) \
	MOVQ AT(i), CX \
	CLOSE(i, CX, v)

// func splitRoundsBMI2(table *huffmanTable, first, second *byte, stride int, b *byte, pos *[8]int, rounds int)
TEXT ·splitRoundsBMI2(SB), NOSPLIT, $72-56
	MOVQ table+0(FP), BP
	MOVQ b+32(FP), DX
	MOVQ pos+40(FP), BX
	OPEN8(0, R12)
	OPEN8(1, R13)
	OPEN8(2, R14)
	OPEN8(3, R15)
	OPEN8(4, R8)
	OPEN8(5, R9)
	OPEN8(6, R10)
	OPEN8(7, R11)
	MOVQ first+8(FP), DI
	MOVQ second+16(FP), DX
	MOVQ stride+24(FP), SI
	LEAQ (SI)(SI*2), BX
	MOVQ rounds+48(FP), AX
	MOVQ AX, left-8(SP)

	PCALIGN $64
round:
	RELOAD8(4, R8)
	RELOAD8(5, R9)
	RELOAD8(6, R10)
	RELOAD8(7, R11)
	RELOAD8(0, R12)
	RELOAD8(1, R13)
	RELOAD8(2, R14)
	RELOAD8(3, R15)
	MOVL $(64-const_maxCodeBits), CX
	SYMBOLS8(0)
	SYMBOLS8(1)
	SYMBOLS8(2)
	SYMBOLS8(3)
	SYMBOLS8(4)
	VMOVQ X0, (DX)
	VMOVQ X1, (DX)(SI*1)
	VMOVQ X2, (DX)(SI*2)
	VMOVQ X3, (DX)(BX*1)
	VMOVQ X4, (DI)
	VMOVQ X5, (DI)(SI*1)
	VMOVQ X6, (DI)(SI*2)
	VMOVQ X7, (DI)(BX*1)
	ADDQ $const_perLoad, DI
	ADDQ $const_perLoad, DX
	DECQ left-8(SP)
	JNE  round

	MOVQ b+32(FP), DX
	MOVQ pos+40(FP), BX
	CLOSE8(0, R12)
	CLOSE8(1, R13)
	CLOSE8(2, R14)
	CLOSE8(3, R15)
	CLOSE8(4, R8)
	CLOSE8(5, R9)
	CLOSE8(6, R10)
	CLOSE8(7, R11)
	RET
