package main

// The routines in this file change the width of elements, 16 at a time.
const (
	widenParams  = "dst *float32, src *byte, n int, flip uint32, zero, scale float32"
	narrowParams = "dst *byte, src *float32, n int"
	pairParams   = "dst, src *float32, n int, zero float32"
)

// convertAVX2 writes a loop that reads at SI and writes at DI, so many bytes an element.
func convertAVX2(f *file, dstBytes, srcBytes int, body func()) {
	f.op("MOVQ dst+0(FP), DI")
	f.op("MOVQ src+8(FP), SI")
	f.op("MOVQ n+16(FP), CX")
	f.line("loop:")
	body()
	f.op("ADDQ $%d, DI", 16*dstBytes)
	f.op("ADDQ $%d, SI", 16*srcBytes)
	f.op("SUBQ $16, CX")
	f.op("JNE loop")
	f.op("VZEROUPPER")
	f.op("RET")
}

func widenAVX2(f *file) {
	f.op("VBROADCASTSS flip+24(FP), Y2")
	f.op("VBROADCASTSS zero+28(FP), Y3")
	f.op("VBROADCASTSS scale+32(FP), Y4")
	convertAVX2(f, 4, 1, func() {
		for i := range 2 {
			f.op("VPMOVZXBD %d(SI), Y0", 8*i)
			f.op("VPXOR Y2, Y0, Y0")
			f.op("VCVTDQ2PS Y0, Y0")
			f.op("VSUBPS Y3, Y0, Y0")
			f.op("VMULPS Y4, Y0, Y0")
			f.op("VMOVUPS Y0, %d(DI)", 32*i)
		}
	})
}

// shortsAVX2 turns the whole numbers in Y0 and Y1 into int16s in Y0, in order.
func shortsAVX2(f *file) {
	f.op("VCVTTPS2DQ Y0, Y0")
	f.op("VCVTTPS2DQ Y1, Y1")
	f.op("VPACKSSDW Y1, Y0, Y0")
	f.op("VPERMQ $0xd8, Y0, Y0")
}

func narrowAVX2(f *file) {
	f.op("VPCMPEQW Y2, Y2, Y2")
	f.op("VPSRLW $8, Y2, Y2")
	convertAVX2(f, 1, 4, func() {
		f.op("VMOVUPS (SI), Y0")
		f.op("VMOVUPS 32(SI), Y1")
		shortsAVX2(f)
		f.op("VPAND Y2, Y0, Y0")
		f.op("VEXTRACTI128 $1, Y0, X1")
		f.op("VPACKUSWB X1, X0, X0")
		f.op("VMOVDQU X0, (DI)")
	})
}

func pairAVX2(f *file) {
	f.op("VBROADCASTSS zero+24(FP), Y2")
	convertAVX2(f, 2, 4, func() {
		for i := range 2 {
			f.op("VMOVUPS %d(SI), Y%d", 32*i, i)
			f.op("VSUBPS Y2, Y%d, Y%[1]d", i)
		}
		shortsAVX2(f)
		f.op("VMOVDQU Y0, (DI)")
	})
}

// convertNEON writes a loop that reads at R1 and writes at R0, with the
// arguments named repeated through V8 and up.
func convertNEON(f *file, body func(), repeated ...string) {
	for i, name := range repeated {
		f.op("MOVWU %s+%d(FP), R0", name, 24+4*i)
		f.op("VDUP R0, V%d.S4", 8+i)
	}
	f.op("MOVD dst+0(FP), R0")
	f.op("MOVD src+8(FP), R1")
	f.op("MOVD n+16(FP), R2")
	f.line("loop:")
	body()
	f.op("SUBS $16, R2")
	f.op("BNE loop")
	f.op("RET")
}

func widenNEON(f *file) {
	convertNEON(f, func() {
		f.op("VLD1.P 16(R1), [V6.B16]")
		f.op("VUXTL V6.B8, V4.H8")
		f.op("VUXTL2 V6.B16, V5.H8")
		for i := range 4 {
			f.op([]string{"VUXTL V%d.H4, V%d.S4", "VUXTL2 V%d.H8, V%d.S4"}[i%2], 4+i/2, i)
			f.op("VEOR V8.B16, V%d.B16, V%[1]d.B16", i)
			word(f, "scvtf", i, i, 0)
			word(f, "fsub", i, i, 9)
			word(f, "fmul", i, i, 10)
		}
		f.op("VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)")
	}, "flip", "zero", "scale")
}

// shortsNEON turns the whole numbers in V0 to V3 into int16s in V0 and V1.
func shortsNEON(f *file) {
	for i := range 4 {
		word(f, "fcvtzs", i, i, 0)
	}
	f.op("VUZP1 V1.H8, V0.H8, V0.H8")
	f.op("VUZP1 V3.H8, V2.H8, V1.H8")
}

func narrowNEON(f *file) {
	convertNEON(f, func() {
		f.op("VLD1.P 64(R1), [V0.S4, V1.S4, V2.S4, V3.S4]")
		shortsNEON(f)
		f.op("VUZP1 V1.B16, V0.B16, V0.B16")
		f.op("VST1.P [V0.B16], 16(R0)")
	})
}

func pairNEON(f *file) {
	convertNEON(f, func() {
		f.op("VLD1.P 64(R1), [V0.S4, V1.S4, V2.S4, V3.S4]")
		for i := range 4 {
			word(f, "fsub", i, i, 8)
		}
		shortsNEON(f)
		f.op("VST1.P [V0.H8, V1.H8], 32(R0)")
	}, "zero")
}
