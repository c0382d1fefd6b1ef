package main

import "fmt"

func amd64() *target {
	t := newTarget(`import "unsafe"`)
	avx2, avx512 := x86{"AVX2", "Y", 32, "VPAND", "VPXOR"}, x86{"AVX512", "Z", 64, "VPANDD", "VPXORD"}
	vnni := avx512
	vnni.set = "VNNI"
	t.tiles(avx2.set, false, [3]int{8, 6, 4}, avx2.tile)
	t.tiles(avx512.set, false, [3]int{8, 8, 8}, avx512.tile)
	t.tiles(avx2.set, true, [3]int{8, 6, 3}, avx2.tile)
	t.tiles(avx512.set, true, [3]int{8, 8, 8}, avx512.tile)
	t.tiles(vnni.set, true, [3]int{8, 8, 8}, vnni.tile)
	t.converters(avx2.set, widenAVX2, narrowAVX2, pairAVX2)
	t.funcs(avx2.set, avx2.function)
	t.funcs(avx512.set, avx512.function)
	const params = "cells, planes unsafe.Pointer, cellStep, planeStep, channels, squares int"
	interleaveAVX2(t.begin("interleaveAVX2", params, 48), false)
	interleaveAVX2(t.begin("interleaveI8AVX2", params, 48), true)
	deinterleaveAVX2(t.begin("deinterleaveAVX2", params, 48))
	momentsAVX2(t.begin("momentsAVX2", "m *moments, xs *float32, n int, origin float64", 32))
	return t
}

// x86 is what differs between AVX2 and AVX-512.
type x86 struct {
	set, prefix string
	bytes       int
	and, xor    string
}

// tile keeps the job in DI, the cells in SI, the weights in DX, the tap in CX
// and a pointer for each cell from R8 up. AX and BX are scratch.
func (x x86) tile(f *file, t tile) {
	vector := func(n int) string { return fmt.Sprint(x.prefix, n) }
	sum := func(cell, v int) string { return vector(cell*t.vectors + v) }
	weight := func(v int) string { return vector(t.cells*t.vectors + v) }
	spare := weight(t.vectors)
	multiplyAdd := func(input string, cell, v int) {
		switch {
		case !t.integer:
			f.op("VFMADD231PS %s, %s, %s", input, weight(v), sum(cell, v))
		case x.set == "VNNI":
			f.op("VPDPWSSD %s, %s, %s", input, weight(v), sum(cell, v))
		default:
			f.op("VPMADDWD %s, %s, %s", input, weight(v), weight(t.vectors+1))
			f.op("VPADDD %s, %s, %[2]s", weight(t.vectors+1), sum(cell, v))
		}
	}
	loadWeights := func() {
		for v := range t.vectors {
			f.op("VMOVUPS %d(DX), %s", v*x.bytes, weight(v))
		}
		f.op("ADDQ $%d, DX", t.vectors*x.bytes)
	}
	nextTap := func(label string) {
		f.op("ADDQ $Tap__size, CX")
		f.op("IMUL3Q $Tap__size, Job_Taps+8(DI), AX")
		f.op("ADDQ Job_Taps(DI), AX")
		f.op("CMPQ CX, AX")
		f.op("JNE %s", label)
	}

	f.op("MOVQ job+0(FP), DI")
	f.op("MOVQ cells+8(FP), SI")
	f.line("tile:")
	f.op("MOVQ Job_block(DI), DX")
	t.eachSum(t.vectors, func(cell, v int) { f.op("VMOVUPS %d(DX), %s", v*x.bytes, sum(cell, v)) })
	f.op("ADDQ $%d, DX", t.vectors*x.bytes)
	f.op("MOVQ Job_Taps(DI), CX")

	// A depthwise tap is mostly finding its inputs. Cells of one row look the
	// row up once, into SI, and keep their columns from R8 up.
	if t.depthwise {
		f.op("MOVL 0(SI), AX")
		for cell := 1; cell < t.cells; cell++ {
			f.op("CMPL AX, %d(SI)", 8*cell)
			f.op("JNE tap")
		}
		for cell := range t.cells {
			f.op("MOVL %d(SI), R%d", 8*cell+4, 8+cell)
		}
		f.op("MOVQ SI, cells+8(FP)")
		f.line("row:")
		f.op("MOVL 0(SI), BX")
		f.op("MOVQ Tap_Rows(CX), AX")
		f.op("MOVLQSX (AX)(BX*4), SI")
		f.op("ADDQ Job_first(DI), SI")
		f.op("MOVQ Tap_X(CX), BX")
		f.op("LEAQ (BX)(SI*4), SI")
		f.op("MOVQ Tap_Cols(CX), AX")
		loadWeights()
		t.eachSum(t.vectors, func(cell, v int) {
			if v == 0 {
				f.op("MOVLQSX (AX)(R%d*4), BX", 8+cell)
			}
			multiplyAdd(fmt.Sprintf("%d(SI)(BX*4)", v*x.bytes), cell, v)
		})
		f.op("MOVQ cells+8(FP), SI")
		nextTap("row")
		f.op("JMP summed")
	}

	f.line("tap:")
	f.op("MOVQ Tap_Rows(CX), AX")
	for cell := range t.cells {
		f.op("MOVL %d(SI), BX", 8*cell)
		f.op("MOVL (AX)(BX*4), R%d", 8+cell)
	}
	f.op("MOVQ Tap_Cols(CX), AX")
	for cell := range t.cells {
		f.op("MOVL %d(SI), BX", 8*cell+4)
		f.op("ADDL (AX)(BX*4), R%d", 8+cell)
	}
	// A dense tile points past the channels and counts AX up to zero.
	if t.depthwise {
		f.op("MOVQ Job_first(DI), AX")
	} else {
		f.op("MOVQ Tap_Channels(CX), AX")
	}
	f.op("MOVQ Tap_X(CX), BX")
	f.op("LEAQ (BX)(AX*4), BX")
	for cell := range t.cells {
		f.op("LEAQ (BX)(R%d*4), R%[1]d", 8+cell)
	}
	if t.depthwise {
		loadWeights()
		t.eachSum(t.vectors, func(cell, v int) { multiplyAdd(fmt.Sprintf("%d(R%d)", v*x.bytes, 8+cell), cell, v) })
	} else {
		f.op("NEGQ AX")
		f.op("PCALIGN $32")
		f.line("channel:")
		loadWeights()
		t.eachSum(t.vectors, func(cell, v int) {
			if v == 0 {
				f.op("VBROADCASTSS (R%d)(AX*4), %s", 8+cell, spare)
			}
			multiplyAdd(spare, cell, v)
		})
		f.op("INCQ AX")
		f.op("JNE channel")
	}
	nextTap("tap")

	f.line("summed:")
	f.op("CMPB Job_Relu(DI), $0")
	f.op("JEQ store")
	f.op("%s %s, %[2]s, %[2]s", x.xor, spare)
	t.eachSum(t.vectors, func(cell, v int) { f.op("VMAXPS %s, %s, %[1]s", sum(cell, v), spare) })
	f.line("store:")
	f.op("MOVQ Job_first(DI), AX")
	f.op("MOVQ Job_Out(DI), DX")
	f.op("LEAQ (DX)(AX*4), DX")
	t.eachSum(t.vectors, func(cell, v int) {
		if v == 0 {
			f.op("MOVL %d(SI), AX", 8*cell)
			f.op("MOVL %d(SI), BX", 8*cell+4)
			f.op("IMULQ Job_RowStep(DI), AX")
			f.op("IMULQ Job_ColStep(DI), BX")
			f.op("ADDQ BX, AX")
		}
		f.op("VMOVUPS %s, %d(DX)(AX*4)", sum(cell, v), v*x.bytes)
	})
	f.op("ADDQ $%d, SI", 8*t.cells)
	f.op("SUBQ $%d, count+16(FP)", t.cells)
	f.op("JNE tile")
	f.op("VZEROUPPER")
	f.op("RET")
}

// beginSquares points R8 to R15 at the planes, and those past the last channel
// at the first. It leaves the cells in DI, their step in DX, the number of
// squares in CX, and in AX the offset within a plane.
func beginSquares(f *file) {
	f.op("MOVQ cells+0(FP), DI")
	f.op("MOVQ planes+8(FP), R8")
	f.op("MOVQ cellStep+16(FP), DX")
	f.op("MOVQ planeStep+24(FP), BX")
	f.op("MOVQ channels+32(FP), AX")
	f.op("MOVQ squares+40(FP), CX")
	for plane := 1; plane < 8; plane++ {
		f.op("LEAQ (R%d)(BX*1), R%d", 7+plane, 8+plane)
		f.op("CMPQ AX, $%d", plane)
		f.op("CMOVQLE R8, R%d", 8+plane)
	}
	f.op("XORL AX, AX")
	f.line("square:")
}

func endSquares(f *file, planeBytes int) {
	f.op("ADDQ $%d, AX", planeBytes)
	f.op("DECQ CX")
	f.op("JNE square")
	f.op("VZEROUPPER")
	f.op("RET")
}

// transposeSquare turns the rows in Y0 to Y7 into columns in Y8 to Y15.
func transposeSquare(f *file) {
	for i := 0; i < 8; i += 2 {
		f.op("VUNPCKLPS Y%d, Y%d, Y%d", i+1, i, 8+i)
		f.op("VUNPCKHPS Y%d, Y%d, Y%d", i+1, i, 9+i)
	}
	for _, i := range []int{0, 1, 4, 5} {
		f.op("VUNPCKLPD Y%d, Y%d, Y%d", 10+i, 8+i, i+i%2)
		f.op("VUNPCKHPD Y%d, Y%d, Y%d", 10+i, 8+i, i+i%2+1)
	}
	for i := range 4 {
		f.op("VINSERTF128 $1, X%d, Y%d, Y%d", 4+i, i, 8+i)
		f.op("VPERM2F128 $0x31, Y%d, Y%d, Y%d", 4+i, i, 12+i)
	}
}

func interleaveAVX2(f *file, fromBytes bool) {
	beginSquares(f)
	planeBytes := 32
	for plane := range 8 {
		if fromBytes {
			planeBytes = 8
			f.op("VPMOVSXBD (R%d)(AX*1), Y%d", 8+plane, plane)
			f.op("VCVTDQ2PS Y%d, Y%[1]d", plane)
		} else {
			f.op("VMOVUPS (R%d)(AX*1), Y%d", 8+plane, plane)
		}
	}
	transposeSquare(f)
	for cell := range 8 {
		f.op("VMOVUPS Y%d, (DI)", 8+cell)
		f.op("ADDQ DX, DI")
	}
	endSquares(f, planeBytes)
}

// deinterleaveAVX2 stores the first plane last, over the channels that do not exist.
func deinterleaveAVX2(f *file) {
	beginSquares(f)
	for cell := range 8 {
		f.op("VMOVUPS (DI), Y%d", cell)
		f.op("ADDQ DX, DI")
	}
	transposeSquare(f)
	for plane := 7; plane >= 0; plane-- {
		f.op("VMOVUPS Y%d, (R%d)(AX*1)", 8+plane, 8+plane)
	}
	endSquares(f, 32)
}
