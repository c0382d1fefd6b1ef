package main

import "fmt"

var inX86 = map[string]string{
	"add": "VADDPS", "sub": "VSUBPS", "mul": "VMULPS", "div": "VDIVPS", "lower": "VMINPS", "higher": "VMAXPS",
}

// function takes 16 elements at a time: two streams of AVX2, or one of AVX-512.
func (x x86) function(f *file, prog *program, constants *pool) {
	streams := 64 / x.bytes
	vector := func(n int) string { return fmt.Sprint(x.prefix, n) }
	condition, blend := vector, "VBLENDVPS %[1]s, %[2]s, %[3]s, %[4]s"
	if streams == 1 {
		condition, blend = func(n int) string { return fmt.Sprint("K", n+1) }, "VBLENDMPS %[2]s, %[3]s, %[1]s, %[4]s"
	}
	f.op("MOVQ dst+0(FP), DI")
	f.op("MOVQ a+8(FP), AX")
	f.op("MOVQ b+16(FP), BX")
	f.op("MOVQ n+24(FP), DX")
	f.op("XORL CX, CX")
	f.line("loop:")
	prog.walk(streams, func(v *value, register int) {
		if v.op == "param" {
			f.op("VBROADCASTSS %s+%d(FP), %s", v.name, paramOffset(v), vector(register))
		} else {
			f.op("VBROADCASTSS constants%s<>+%d(SB), %s", x.set, constants.offset(v.bits), vector(register))
		}
	}, func(v *value, stream, dst int, args []int) {
		binary := func(op, to string) { f.op("%s %s, %s, %s", op, vector(args[len(args)-1]), vector(args[0]), to) }
		switch v.op {
		case "input":
			f.op("VMOVUPS %d(%s)(CX*4), %s", x.bytes*stream, map[string]string{"a": "AX", "b": "BX"}[v.name], vector(dst))
		case "sqrt":
			f.op("VSQRTPS %s, %s", vector(args[0]), vector(dst))
		case "integer":
			f.op("VCVTDQ2PS %s, %s", vector(args[0]), vector(dst))
		case "exponent":
			f.op("VPSLLD $23, %s, %s", vector(args[0]), vector(dst))
		case "and":
			binary(x.and, vector(dst))
		case "xor":
			binary(x.xor, vector(dst))
		case "less":
			binary("VCMPPS $1,", condition(dst))
		case "ordered":
			binary("VCMPPS $0,", condition(dst))
		case "pick":
			f.op(blend, condition(args[0]), vector(args[1]), vector(args[2]), vector(dst))
		default:
			binary(inX86[v.op], vector(dst))
		}
	})
	for stream := range streams {
		f.op("VMOVUPS %s, %d(DI)(CX*4)", vector(prog.result(stream)), x.bytes*stream)
	}
	f.op("ADDQ $16, CX")
	f.op("CMPQ CX, DX")
	f.op("JNE loop")
	f.op("VZEROUPPER")
	f.op("RET")
}

func momentsAVX2(f *file) {
	f.op("MOVQ m+0(FP), DI")
	f.op("MOVQ xs+8(FP), SI")
	f.op("MOVQ n+16(FP), CX")
	f.op("VBROADCASTSD origin+24(FP), Y2")
	f.op("VMOVUPD (DI), Y0")
	f.op("VMOVUPD 32(DI), Y1")
	f.line("loop:")
	f.op("VCVTPS2PD (SI), Y3")
	f.op("VSUBPD Y2, Y3, Y3")
	f.op("VADDPD Y3, Y0, Y0")
	f.op("VMULPD Y3, Y3, Y3")
	f.op("VADDPD Y3, Y1, Y1")
	f.op("ADDQ $16, SI")
	f.op("SUBQ $4, CX")
	f.op("JNE loop")
	f.op("VMOVUPD Y0, (DI)")
	f.op("VMOVUPD Y1, 32(DI)")
	f.op("VZEROUPPER")
	f.op("RET")
}
