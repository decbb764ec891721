//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// SI is the input. DX and BP, plus a position in it, give its likely and its
// offset. Each lane has a register for its position and one that points to its
// next match.
#define FIELD(i, field) (finder_lanes+i*lane__size+field)(DI)

#define LOAD(i, pos, out) \
	MOVQ FIELD(i, lane_pos), pos \
	LEAQ FIELD(i, lane_matches), out

// DX holds 2^32/12, rounded up.
#define SAVE(i, out) \
	LEAQ  FIELD(i, lane_matches), BX \
	SUBQ  BX, out                    \
	IMULQ DX, out                    \
	SHRQ  $32, out                   \
	MOVQ  out, FIELD(i, lane_count)

#define LAST(out, field) (field-Match__size)(out)

// STEP is one turn of the loop in parseGeneric. CX is the offset, X2 keeps the
// position, and Y1 compares the bytes behind it.
#define STEP(i, pos, out, long, measured, short, done) \
	CMPQ      pos, FIELD(i, lane_limit) \
	JGE       done                      \
	VMOVDQU   (DX)(pos*1), Y0           \
	VPMOVMSKB Y0, AX                    \
	TZCNTL    AX, AX                    \
	ADDQ      AX, pos                   \
	MOVL      (BP)(pos*4), CX           \
	MOVQ      SI, BX                    \
	SUBQ      CX, BX                    \
	VMOVDQU   (SI)(pos*1), Y0           \
	VPCMPEQB  (BX)(pos*1), Y0, Y0       \
	VMOVDQU   -const_behind(SI)(pos*1), Y1 \
	VPCMPEQB  -const_behind(BX)(pos*1), Y1, Y1 \
	VMOVD     pos, X2                   \
	VPMOVMSKB Y0, AX                    \
	INCL      AX                        \
	JEQ       long                      \
	TESTB     $(1<<const_minMatch-1), AL \
	JNE       short                     \
measured:                               \
	TZCNTL    AX, AX                    \
	ADDQ      AX, pos                   \
	VPMOVMSKB Y1, AX                    \
	NOTL      AX                        \
	LZCNTL    AX, AX                    \
	VMOVD     X2, BX                    \
	SUBL      AX, BX                    \
	MOVL      LAST(out, Match_Start), AX \
	ADDL      $const_spare, AX          \
	CMPL      BX, AX                    \
	LEAQ      -Match__size(out), AX     \
	CMOVQCS   AX, out                   \
	MOVL      LAST(out, Match_End), AX  \
	CMPL      BX, AX                    \
	CMOVLCS   AX, BX                    \
	MOVL      BX, Match_Start(out)      \
	MOVL      pos, Match_End(out)       \
	MOVL      CX, Match_Offset(out)     \
	ADDQ      $Match__size, out         \
done:

// RARE has the ways out of a step: for a match that fills the comparison, and for none.
#define RARE(pos, long, measured, short, done) \
long:                             \
	ADDQ      $const_group, pos   \
	MOVL      $1, AX              \
	CMPQ      pos, last-8(SP)     \
	JGT       measured            \
	VMOVDQU   (SI)(pos*1), Y0     \
	VPCMPEQB  (BX)(pos*1), Y0, Y0 \
	VPMOVMSKB Y0, AX              \
	INCL      AX                  \
	JEQ       long                \
	JMP       measured            \
short:                            \
	INCQ      pos                 \
	JMP       done

// func parseAVX2(f *finder, src []byte, start int)
TEXT ·parseAVX2(SB), NOSPLIT, $8-40
	MOVQ f+0(FP), DI
	MOVQ src_base+8(FP), SI
	MOVQ src_len+16(FP), AX
	SUBQ $(const_tail+const_group), AX
	MOVQ AX, last-8(SP)
	MOVQ start+32(FP), AX
	NEGQ AX
	LEAQ finder_likely(DI)(AX*1), DX
	LEAQ finder_offsets(DI)(AX*4), BP
	LOAD(0, R8, R9)
	LOAD(1, R10, R11)
	LOAD(2, R12, R13)
	LOAD(3, R14, R15)

	PCALIGN $32
turn:
	STEP(0, R8, R9, long0, measured0, short0, done0)
	STEP(1, R10, R11, long1, measured1, short1, done1)
	STEP(2, R12, R13, long2, measured2, short2, done2)
	STEP(3, R14, R15, long3, measured3, short3, done3)
	CMPQ R8, FIELD(0, lane_limit)
	JLT  turn
	CMPQ R10, FIELD(1, lane_limit)
	JLT  turn
	CMPQ R12, FIELD(2, lane_limit)
	JLT  turn
	CMPQ R14, FIELD(3, lane_limit)
	JLT  turn

	MOVQ $0x15555556, DX
	SAVE(0, R9)
	SAVE(1, R11)
	SAVE(2, R13)
	SAVE(3, R15)
	VZEROUPPER
	RET

	RARE(R8, long0, measured0, short0, done0)
	RARE(R10, long1, measured1, short1, done1)
	RARE(R12, long2, measured2, short2, done2)
	RARE(R14, long3, measured3, short3, done3)
